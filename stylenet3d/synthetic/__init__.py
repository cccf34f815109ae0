"""Generated shapes. They are this project's own, so weights trained on them can be shared freely."""

from stylenet3d.synthetic.chairs import DOMAINS, VERSION, chair

__all__ = ["DOMAINS", "VERSION", "chair"]
