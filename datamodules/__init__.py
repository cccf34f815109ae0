"""Data modules. Each gives batches of clouds from two unpaired domains."""

from stylenet3d.datamodules.builtin import AssortedShapesDataModule, BuiltinChairsDataModule
from stylenet3d.datamodules.classes import ClassesDataModule
from stylenet3d.datamodules.dyna import DynaDataModule
from stylenet3d.datamodules.folders import FolderPairDataModule
from stylenet3d.datamodules.pair import PairDataModule, data_of
from stylenet3d.datamodules.shapenet import ShapeNetPairDataModule
from stylenet3d.datamodules.smal import SMALDataModule

__all__ = [
    "AssortedShapesDataModule",
    "BuiltinChairsDataModule",
    "ClassesDataModule",
    "DynaDataModule",
    "FolderPairDataModule",
    "PairDataModule",
    "SMALDataModule",
    "ShapeNetPairDataModule",
    "data_of",
]
