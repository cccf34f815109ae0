# CPT as published, on DYNA's fit and fat subjects. Meant for a GPU.
# It reads DYNA from --data.root or $DYNA_ROOT.
model:
  class_path: stylenet3d.modules.CPTModule
  init_args:
    degrees: [2, 4, 4, 4, 16]
    generator_widths: [512, 256, 128, 64]
    support: 20
    translator_updates: 2
data:
  class_path: stylenet3d.datamodules.DynaDataModule
  init_args:
    batch_size: 24
    points: 2048
    validation_share: 0.3  # the published validation and test shares together
trainer:
  max_epochs: 400
