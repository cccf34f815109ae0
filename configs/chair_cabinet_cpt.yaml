# CPT as published, on ShapeNet's chairs and cabinets. Meant for a GPU; folders_cpt.yaml is the size for a CPU.
# It reads ShapeNet from --data.root or $SHAPENET_ROOT.
model:
  class_path: stylenet3d.modules.CPTModule  # its defaults are the published sizes, losses and schedule
data:
  class_path: stylenet3d.datamodules.ShapeNetPairDataModule
  init_args:
    categories: ["03001627", "02933112"]
    batch_size: 8
    points: 2048
    validation_share: 0.1
trainer:
  max_epochs: 400
