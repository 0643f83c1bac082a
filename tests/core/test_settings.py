import pytest

from signaldesk.core.errors import InputError


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize(
    "line", ["LLM_MODEL=m", "set LLM_MODEL=m", 'set "LLM_MODEL=m"', '$env:LLM_MODEL = "m"', "export llm_model='m'"]
)
def test_env_file_as_windows_saves_and_people_type_it(desk, encoding, line):
    desk.home.create()
    desk.home.env.write_bytes(f"{line}\r\n# 这里是模型的设置\r\n".encode(encoding))
    assert desk.app.settings().llm_model == "m"


def test_environment_wins_and_values_stay_as_typed(desk, monkeypatch):
    desk.configure(LLM_MODEL="file", FRESHRSS_API_PASSWORD="a${HOME}#b", SIGNALDESK_TIMEZONE="asia/shanghai")
    monkeypatch.setenv("LLM_MODEL", "environment")
    settings = desk.app.settings()
    assert settings.llm_model == "environment"
    assert settings.freshrss_api_password.get_secret_value() == "a${HOME}#b"
    assert str(settings.timezone) == "Asia/Shanghai"


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ("\n\nLLM_API_KEY：secret", "line 3"),
        ("LLM_API_KEY=secret 密钥", "LLM_API_KEY"),
        ("LLM_API_URL=secret.example", "LLM_API_URL"),
        ("LLM_MAX_CONCURRENCY=0", "LLM_MAX_CONCURRENCY"),
        ("SIGNALDESK_TIMEZONE=Asia/Shangai", "Asia/Shanghai"),
    ],
)
def test_a_wrong_setting_is_named_but_not_shown(desk, content, named):
    desk.write(desk.home.env, content)
    with pytest.raises(InputError, match=named) as error:
        desk.app.settings()
    assert "secret" not in str(error.value)


def test_a_key_meant_for_openai_goes_nowhere_else(desk):
    desk.configure(OPENAI_API_KEY="for-openai")
    assert desk.app.settings().model() is None
    desk.configure(OPENAI_MODEL="m", OPENAI_BASE_URL="https://openai.invalid/v1")
    assert desk.app.settings().model().key == "for-openai"
    desk.configure(LLM_API_URL="https://other.invalid")
    assert desk.app.settings().model().key == ""


@pytest.mark.parametrize(
    ("given", "missing"),
    [
        ({"LLM_API_KEY": "k"}, "LLM_API_URL"),
        ({"LLM_API_URL": "http://m.invalid"}, "LLM_MODEL"),
        ({"FRESHRSS_USERNAME": "u"}, "FRESHRSS_API_PASSWORD"),
    ],
)
def test_half_a_configuration_is_an_error(desk, given, missing):
    desk.configure(**given)
    with pytest.raises(InputError, match=missing):
        desk.run()
