# Overlay: also log losses, scores, pictures and 3D results to Weights & Biases.
# Run `wandb login` first, or set WANDB_MODE=offline.
trainer:
  logger:
    class_path: pytorch_lightning.loggers.WandbLogger
    init_args:
      project: stylenet3d
