# LOGAN as published, on ShapeNet's chairs and tables. Meant for a GPU; folders_logan.yaml is the size for a CPU.
# It reads ShapeNet from --data.root or $SHAPENET_ROOT.
model:
  class_path: stylenet3d.modules.LOGANModule  # its defaults are the published sizes, losses and schedule
data:
  class_path: stylenet3d.datamodules.ShapeNetPairDataModule
  init_args:
    categories: ["03001627", "04379243"]
    batch_size: 16
    points: 2048
    validation_share: 0.1
trainer:
  max_epochs: 438  # 400 for the autoencoder, and as many updates of the GAN as in its 600 shorter epochs
