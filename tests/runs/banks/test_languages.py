import pytest

from metacog_core.runs.banks.languages import is_language, language_code, language_name


@pytest.mark.parametrize(
    ("code", "spellings"),
    [
        ("en", ["English", " en ", "en-US", "EN_us", "eng", "eng_Latn", "English (UK)"]),
        ("ja", ["ja", "jp", "Japanese", "日本語", "JA_JP", "jpn_Jpan", "ＪＡ"]),
        ("zh", ["ZH_CN", "zh-Hant-TW", "Chinese (Simplified)", "中文"]),
        ("vi", ["Tiếng Việt", "vie"]),
    ],
)
def test_a_language_has_one_code_however_it_is_written(code, spellings):
    assert {language_code(text) for text in spellings} == {code}
    assert all(map(is_language, spellings))


@pytest.mark.parametrize("text", ["Python", "C++", "Objective-C", "Go", "R", "js", "ts", ""])
def test_a_programming_language_is_not_a_language(text):
    assert not is_language(text)
    assert language_code(text) == text.lower()


def test_a_region_is_kept_on_request():
    codes = [language_code(text, with_region=True) for text in ("PT_BR", "pt", "zho_Hant")]
    assert codes == ["pt-br", "pt", "zh-hant"]
    assert list(map(language_name, codes)) == ["Portuguese (BR)", "Portuguese", "Chinese (Hant)"]
    assert language_name("klingon") == "klingon"
