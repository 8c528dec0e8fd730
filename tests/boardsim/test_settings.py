import pytest

from poc_boardsim.settings import BoardSettings


@pytest.mark.parametrize(("given", "folder"), [("~/minilm", "~/minilm"), ("", None)])
def test_the_encoder_folder_comes_from_the_environment(monkeypatch, given, folder):
    monkeypatch.setenv("POC_BOARDSIM_ENCODER", given)
    assert BoardSettings.read().boardsim_encoder == folder
