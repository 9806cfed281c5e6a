"""The files that Home Assistant and GitHub read, held against the code."""

import json
import os
import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

from occupancy.cli.main import main
from occupancy.hubs.entities import DESCRIPTIONS
from occupancy.server.advertisement import SERVICE_TYPE
from occupancy.supervised.startup import INTEGRATION
from tests.integration.installation import ROOT
from tests.support.home_assistant import CORE_PYTHON, is_installed

COMPONENT = ROOT / "custom_components" / INTEGRATION
ACTIONLINT = CORE_PYTHON.parents[2] / "actionlint/bin/actionlint"


def load(path):
    return (json.loads if path.suffix == ".json" else yaml.safe_load)(path.read_text())


def test_the_service_the_app_and_the_integration_agree():
    app, manifest = load(ROOT / "home-assistant-app/config.yaml"), load(COMPONENT / "manifest.json")
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert app["version"] == manifest["version"] == version
    assert app["discovery"] == [manifest["domain"]] == [INTEGRATION]
    assert manifest["zeroconf"] == [SERVICE_TYPE]

    name, *arguments = json.loads(re.search("^CMD (.*)", (ROOT / "home-assistant-app/Dockerfile").read_text(), re.M)[1])
    assert main.commands[name].make_context(name, arguments).params["port"] == app["ingress_port"]


def test_the_apps_command_does_nothing_without_a_supervisor(tmp_path):
    arguments = ["home-assistant-app", "--supervisor", "http://127.0.0.1:1", "--data-dir", str(tmp_path)]
    result = CliRunner().invoke(main, arguments, env={"SUPERVISOR_TOKEN": None})
    assert (result.exit_code, list(tmp_path.iterdir())) == (1, [])
    assert "occupancy serve" in result.output


def test_everything_has_its_words_and_its_icon():
    words, icons = load(COMPONENT / "translations/en.json"), load(COMPONENT / "icons.json")
    for description in filter(lambda description: description.name, DESCRIPTIONS):
        entity = words["entity"][description.platform][description.key]
        assert entity["name"] == description.name
        assert set(description.options or ()) <= entity.get("state", {}).keys()
        assert icons["entity"][description.platform].get(description.key, {}).get("default") == description.icon

    for name, action in load(COMPONENT / "services.yaml").items():
        assert action["fields"].keys() == words["services"][name]["fields"].keys()
        assert name in icons["services"]

    codes = set(re.findall(r'code = "(\w+)"', "".join(path.read_text() for path in COMPONENT.glob("*.py"))))
    assert codes == words["config"]["error"].keys() <= words["exceptions"].keys()


@pytest.mark.skipif(not is_installed(), reason="Home Assistant is not installed")
def test_the_quality_scale_answers_every_rule_that_core_knows():
    example, *_ = CORE_PYTHON.parents[1].glob("lib/*/*/homeassistant/components/marketplace/quality_scale.yaml")
    assert load(COMPONENT / "quality_scale.yaml")["rules"].keys() == load(example)["rules"].keys()


@pytest.mark.skipif(not ACTIONLINT.exists(), reason="actionlint is not installed")
def test_the_workflow_is_sound():
    result = subprocess.run([ACTIONLINT, *ROOT.glob(".github/workflows/*")], cwd=ROOT, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, "")


def test_nothing_is_published_until_the_files_name_the_repository_and_the_tag(tmp_path):
    def check(tag):
        variables = {"GITHUB_REPOSITORY": "Example/Rooms", "GITHUB_REF_NAME": tag, "GITHUB_OUTPUT": tmp_path / "output"}
        return subprocess.run(["bash", "-ec", step], cwd=tmp_path, env=os.environ | variables, capture_output=True)

    for folder in ("home-assistant-app", "custom_components", "scripts"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    (tmp_path / "docs").mkdir()
    for name in ("repository.yaml", "docs/home-assistant.md"):
        shutil.copy(ROOT / name, tmp_path / name)
    config = Path(tmp_path, "home-assistant-app/config.yaml")
    config.write_text(re.sub("(?m)^image: .*", "image: ghcr.io/OWNER/REPOSITORY-app", config.read_text()))
    version = load(config)["version"]
    step = load(ROOT / ".github/workflows/images.yml")["jobs"]["publish"]["steps"][1]["run"]

    assert b"scripts/name-repository Example/Rooms" in check(f"v{version}").stdout
    subprocess.run([tmp_path / "scripts/name-repository", "Example/Rooms"], check=True)
    assert not [path for path in tmp_path.rglob("*.*") if path.is_file() and b".com/OWNER" in path.read_bytes()]
    assert check("v99").returncode == 1
    assert check(f"v{version}").returncode == 0
    assert (tmp_path / "output").read_text() == f"image=ghcr.io/example/rooms\nversion={version}\n"
    assert load(config)["image"] == "ghcr.io/example/rooms-app"
