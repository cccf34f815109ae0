"""Generated shapes. They are this project's own, so weights trained on them can be shared freely."""

from stylenet3d.synthetic.assorted import GROUPS, KINDS, assorted, coloured
from stylenet3d.synthetic.chairs import DOMAINS, chair

VERSION = 3  # raise it when any generated shape changes, so that cached samples are redrawn

__all__ = ["DOMAINS", "GROUPS", "KINDS", "VERSION", "assorted", "chair", "coloured"]
