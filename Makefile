PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
OPEN3D_LIBRARIES := libusb-1.0-0 libegl1 libgl1 libx11-6 libudev1 libidn2-0
TYPED_TREE := .mypy_cache/tree

# Installs Debian packages where it may, and else prints the command.
apt_get = apt-get update -q && apt-get install -qy --no-install-recommends $(1)
install = { command -v apt-get >/dev/null && $$([ "$$(id -u)" = 0 ] || echo sudo -n) sh -c '$(call apt_get,$(1))'; } \
	|| echo "$(2) Run: sudo apt-get install $(1)"
# Trains into lightning_logs/, unless that run is there, and ships its last checkpoint without the optimisers.
ship = test -e lightning_logs/$@/last.ckpt || $(BIN)/stylenet3d fit $(1) --trainer.default_root_dir lightning_logs/$@; \
	$(BIN)/python -c 'import torch; c = torch.load("lightning_logs/$@/last.ckpt", "cpu"); \
	torch.save({key: c[key] for key in ("stylenet3d", "hyper_parameters", "state_dict")}, "$(2)")'

.PHONY: demo test lint setup backbone chairs psnet

demo: setup
	@set -e; n=0; while [ -e demo/$$n ]; do n=$$((n + 1)); done; out=demo/$$n; \
	$(BIN)/stylenet3d fit --config folders_edit.yaml --data BuiltinChairsDataModule \
		--trainer.max_epochs 7 --trainer.max_time 00:00:03:20 --trainer.default_root_dir $$out/run; \
	$(BIN)/stylenet3d chairs --out $$out/inputs; \
	transfer="$(BIN)/stylenet3d transfer --ckpt $$out/run --format glb --report"; \
	$$transfer --content $$out/inputs/straight --to armchair --out $$out/with_arms; \
	$$transfer --content $$out/inputs/armchair --to straight --out $$out/without_arms; \
	echo "Picture: $$(ls $$out/run/pictures/*.png | tail -n 1)"

test: lint
	@command -v chromium >/dev/null || $(call install,chromium,The test of the web page needs Chromium.)
	OMP_NUM_THREADS=1 $(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

# mypy does not follow pyproject's package-dir, so it reads a copy that is laid out as the wheel is.
lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf $(TYPED_TREE) && mkdir -p $(TYPED_TREE)
	cp -Rp stylenet3d $(TYPED_TREE)/ && cp -Rp configs datamodules metrics $(TYPED_TREE)/stylenet3d/
	cd $(TYPED_TREE) && ../../$(BIN)/mypy --config-file ../../pyproject.toml --cache-dir .. -p stylenet3d

setup: .venv/installed
	@$(BIN)/python -c 'import open3d' 2>/dev/null \
	|| $(call install,$(OPEN3D_LIBRARIES),Pictures and PCD files need Open3D's system libraries.)

.venv/installed: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e '.[dev]'
	touch $@

backbone: setup
	$(call ship,--config lpips_backbone.yaml,metrics/backbone.ckpt)

chairs: setup
	$(call ship,--config folders_edit.yaml --data BuiltinChairsDataModule --data.count 3000,stylenet3d/models/chairs.ckpt)

psnet: setup
	$(call ship,--config psnet_small.yaml,stylenet3d/models/psnet.ckpt)
