# Overlay: shrink a paper preset to at most 30 minutes of two cores.
model:
  init_args:
    content_size: 128
    style_size: 64
    decoder_width: 32
data:
  init_args:
    batch_size: 8
    points: 512
    batches_per_epoch: 250
trainer:
  max_epochs: 40
  max_time: "00:00:28:00"  # on a slower machine the schedule shortens to fit
  precision: null  # bfloat16 where the processor has it
