"""The many ways of writing a language, such as "English", "en-US" and "eng", as one code."""

import re
import unicodedata

# Each language's code, its name, and its other codes and names.
_LANGUAGES = """
af Afrikaans afr
am Amharic amh አማርኛ
ar Arabic ara arb العربية
az Azerbaijani aze azj
be Belarusian bel
bg Bulgarian bul български
bn Bengali ben bangla বাংলা
ca Catalan cat català
cs Czech ces cze cz čeština
cy Welsh cym wel cymraeg
da Danish dan dk dansk
de German deu ger deutsch
el Greek ell gre gr ελληνικά
en English eng 英語 英语
es Spanish spa español espanol
et Estonian est eesti
eu Basque eus baq euskara
fa Persian fas per pes farsi فارسی
fi Finnish fin suomi
fr French fra fre français francais
ga Irish gle gaeilge
gl Galician glg galego
gu Gujarati guj
ha Hausa hau
he Hebrew heb iw עברית
hi Hindi hin हिन्दी हिंदी
hr Croatian hrv hrvatski
ht Haitian hat
hu Hungarian hun magyar
hy Armenian hye arm
id Indonesian ind
ig Igbo ibo
is Icelandic isl ice íslenska
it Italian ita italiano
ja Japanese jpn jp 日本語 日语
jv Javanese jav
ka Georgian kat geo
kk Kazakh kaz
km Khmer khm
kn Kannada kan
ko Korean kor kr 한국어
ky Kyrgyz kir
lo Lao
lt Lithuanian lit lietuvių
lv Latvian lav lvs latviešu
mg Malagasy mlg plt
mk Macedonian mkd mac
ml Malayalam mal
mn Mongolian mon khk
mr Marathi mar मराठी
ms Malay msa may zsm
mt Maltese mlt
my Burmese mya bur
ne Nepali nep npi
nl Dutch nld dut nederlands
no Norwegian nor nob nb norsk
ny Chichewa nya nyanja
pa Punjabi pan
pl Polish pol polski
ps Pashto pus pbt
pt Portuguese por português portugues
qu Quechua que
ro Romanian ron rum română
ru Russian rus русский
si Sinhala sin
sk Slovak slk slo slovenčina
sl Slovenian slv slovene slovenščina
sn Shona sna
so Somali som
sq Albanian sqi alb als shqip
sr Serbian srp српски
sv Swedish swe svenska
sw Swahili swa swh kiswahili
ta Tamil tam தமிழ்
te Telugu tel తెలుగు
th Thai tha ไทย
tl Tagalog tgl fil filipino
tr Turkish tur türkçe
uk Ukrainian ukr ua українська
ur Urdu urd اردو
uz Uzbek uzb uzn
vi Vietnamese vie vn tiếngviệt
xh Xhosa xho
yo Yoruba yor yorùbá
zh Chinese zho chi cmn cn mandarin 中文 汉语 漢語 中国語
zu Zulu zul
"""
_ROWS = [line.split() for line in _LANGUAGES.strip().splitlines()]
_NAMES = {code: name for code, name, *_ in _ROWS}
_CODES = {spelling.casefold(): row[0] for row in _ROWS for spelling in row}
# A country, a script or a variety may follow the language: "pt-BR", "zho_Hant", "English (UK)".
_WITH_REGION = re.compile(r"([^-_(]+?)\s*(?:[-_]([a-z0-9_-]{2,12})|\(([\w ]+)\))")


def language_code(text: str, *, with_region: bool = False) -> str:
    """The two-letter code, as in "pt", or "pt-br" with its region. Other text is only lowered."""
    spelled = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    if code := _CODES.get(spelled.replace(" ", "")):
        return code
    found = _WITH_REGION.fullmatch(spelled)
    if not found or not (code := _CODES.get(found[1].replace(" ", ""))):
        return spelled
    region = re.sub(r"[_ ]", "-", (found[2] or found[3]).strip())
    return f"{code}-{region}" if with_region else code


def is_language(text: str) -> bool:
    """Whether the text names one of the human languages that are known here."""
    return language_code(text) in _NAMES


def language_name(code: str) -> str:
    """The name in English, as in "Portuguese (BR)". A code that is not known stays as it is."""
    language, _, region = code.partition("-")
    if language not in _NAMES:
        return code
    if not region:
        return _NAMES[language]
    return f"{_NAMES[language]} ({region.upper() if len(region) == 2 else region.title()})"
