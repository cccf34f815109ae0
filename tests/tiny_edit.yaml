# Overlay: takes folders_edit.yaml through each of its stages in a few steps.
model:
  init_args:
    operation: parts
    width: 16
    critic_points: 64
    trial_steps: 2
    removal_steps: 3
data:
  init_args:
    batch_size: 4
    points: 512
    batches_per_epoch: 5
trainer:
  accelerator: cpu
  max_epochs: 1
  enable_progress_bar: false
