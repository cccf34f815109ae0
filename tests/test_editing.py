"""Editing the user's own shape, with the shipped model."""

from dataclasses import replace

import numpy as np
import pytest
from meshes import as_trimesh, faces_by_place, fused, textured

import stylenet3d
from stylenet3d import InputError, Shape, read_shape
from stylenet3d.editing.surface import Surface
from stylenet3d.geometry.shape import vertex_values, with_vertex_looks
from stylenet3d.synthetic import chair

NUMBERS = range(6)


@pytest.fixture(scope="module")
def model():
    return stylenet3d.load("chairs")


def twins(number):
    return chair(number, True, "tests"), chair(number, False, "tests")


def test_removing_arms_gives_the_true_twin(model):
    pairs = map(twins, range(20))
    exact = [faces_by_place(model.transfer(armchair, "straight")) == faces_by_place(plain) for armchair, plain in pairs]
    assert sum(exact) >= 17


@pytest.mark.parametrize("suffix", ["glb", "obj"])
@pytest.mark.parametrize("to", ["straight", "armchair"])
def test_kept_faces_keep_their_uvs_and_materials(run, suffix, to):
    textured(twins(0)[to == "armchair"]).save(f"chair.{suffix}")
    assert run("transfer", "--ckpt", "chairs", "--content", f"chair.{suffix}", "--to", to, "--out", "out").status == 0
    before, after = (faces_by_place(read_shape(f"{folder}/chair.{suffix}")) for folder in (".", "out"))
    fewer, more = (after, before) if to == "straight" else (before, after)
    assert 20 < len(fewer) < len(more) and all(more[place] == looks for place, looks in fewer.items())
    assert all(material and np.isfinite(uv).all() for material, uv in after.values())


@pytest.mark.parametrize("number", NUMBERS)
def test_one_watertight_surface_stays_so(model, number):
    armchair = fused(twins(number)[0])
    before, after = as_trimesh(armchair), as_trimesh(model.transfer(armchair, "straight"))
    assert before.is_watertight and after.is_watertight and after.is_winding_consistent
    assert after.body_count <= before.body_count and 0.3 < after.volume / before.volume < 0.99


@pytest.mark.parametrize("number", NUMBERS)
def test_an_added_part_is_closed_and_touches_the_body(model, number):
    plain = twins(number)[1]
    result = model.transfer(plain, "armchair")
    part = result.take(np.arange(len(plain.faces), len(result.faces)))
    assert as_trimesh(part).is_watertight
    points = part.sample(4000)
    gaps = np.linalg.norm(Surface(plain).closest(points)[0], axis=1)
    assert max(gaps[points[:, 0] < 0].min(), gaps[points[:, 0] > 0].min()) < 0.005 and gaps.max() > 0.08


def test_a_style_lends_its_own_part(model):
    (example, bare), plain = twins(0), twins(1)[1]
    result = model.transfer(textured(plain), "armchair", style=textured(example, "teak", "brown"))
    names = [material[0] for material, _ in faces_by_place(result).values()]
    assert names.count("teak") == len(result.faces) - len(plain.faces) == len(example.faces) - len(bare.faces)
    assert faces_by_place(textured(plain)).items() <= faces_by_place(result).items()


def test_a_shape_in_the_target_domain_comes_back_unchanged(model):
    for shape, domain in zip(twins(0), model.domains, strict=True):
        result = model.transfer(shape, domain)
        assert np.array_equal(result.vertices, shape.vertices) and np.array_equal(result.faces, shape.faces)
    restyled = model.transfer(twins(0)[0], "armchair", style=twins(2)[0])
    assert faces_by_place(twins(0)[1]).keys() < faces_by_place(restyled).keys() != faces_by_place(twins(0)[0]).keys()


@pytest.mark.parametrize("to", ["straight", "armchair"])
def test_points_that_stay_keep_their_colours_and_normals(model, to):
    mesh = twins(0)[to == "armchair"]
    points, faces = mesh.sample_elements(4000)
    colours = np.random.default_rng(0).random((4000, 4))
    cloud = with_vertex_looks(points, None, colours=colours, normals=mesh.face_normals[faces])

    def rows(shape):
        return set(map(tuple, np.hstack([shape.vertices, *(vertex_values(shape, x) for x in ("colours", "normals"))])))

    result = model.transfer(cloud, to)
    assert rows(result) < rows(cloud) if to == "straight" else rows(result) > rows(cloud)


def test_variants_differ_in_the_part_alone(model):
    plain = twins(0)[1]
    first, second = (faces_by_place(variant).keys() for variant in model.sample(plain, "armchair", 2))
    assert first != second and first & second == faces_by_place(plain).keys()
    with pytest.raises(InputError, match="does not deform"):
        model.transfer(plain, "armchair", strength=0.5)


@pytest.mark.parametrize("seed", range(4))
def test_an_edit_does_not_depend_on_units_offset_or_point_order(model, seed):
    random, mesh = np.random.default_rng(seed), twins(seed)[0]
    scale, offset, points = 10 ** random.uniform(-2, 3), random.normal(0, 1e6, 3), mesh.sample(3000)
    moved = model.transfer(replace(mesh, vertices=mesh.vertices * scale + offset), "straight")
    np.testing.assert_allclose((moved.vertices - offset) / scale, model.transfer(mesh, "straight").vertices, atol=1e-6)
    kept = [set(map(tuple, model.transfer(Shape(x), "straight").points)) for x in (points, random.permutation(points))]
    assert kept[0] == kept[1] and len(kept[0]) < 3000
