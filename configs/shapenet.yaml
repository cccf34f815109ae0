# Overlay: train any preset on two ShapeNet categories, under --data.root or $SHAPENET_ROOT.
data:
  class_path: stylenet3d.datamodules.ShapeNetPairDataModule
  prior_init_args: keep
  init_args:
    categories: [chair, airplane]
