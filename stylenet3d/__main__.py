"""`python -m stylenet3d`."""

from stylenet3d.cli import main

raise SystemExit(main())
