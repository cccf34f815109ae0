"""Open3D is large and slow to import, so it is imported at the moment of use."""

from typing import Any

SYSTEM_PACKAGES = "libusb-1.0-0 libegl1 libgl1 libx11-6 libudev1 libidn2-0"


class Open3DMissingError(ImportError):
    """Open3D, or a system library that it links to, is not installed."""


def import_open3d() -> Any:
    """The `open3d` module."""
    try:
        import open3d
    except ImportError as error:
        raise Open3DMissingError(
            f"Open3D cannot be imported ({error}). On Debian or Ubuntu it needs: apt-get install {SYSTEM_PACKAGES}"
        ) from error
    return open3d
