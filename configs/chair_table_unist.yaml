# UNIST as published, on ShapeNet's chairs and tables. Meant for a GPU; folders_unist.yaml is the size for a CPU.
# It reads ShapeNet from --data.root or $SHAPENET_ROOT.
model:
  class_path: stylenet3d.modules.UNISTModule  # its defaults are the published sizes, losses and schedule
data:
  class_path: stylenet3d.datamodules.ShapeNetPairDataModule
  init_args:
    categories: ["03001627", "04379243"]
    batch_size: 10
    solids: true
    validation_share: 0.1
trainer:
  max_epochs: 1275  # 1,200 for the autoencoder, and as many updates of the GAN as in its 4,800 shorter epochs
  check_val_every_n_epoch: 15
