# Overlay: 3DSNet-M, whose styles can be drawn at random with `transfer --samples N`.
model:
  init_args:
    multimodal: true
