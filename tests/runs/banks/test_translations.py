"""A question's translations, in rows, in columns and in files of their own."""

import json

import pytest

from metacog_core.domain.trials import SourceFile
from metacog_core.runs.banks.choosing import choose_questions
from metacog_core.runs.banks.combining import combine_banks
from metacog_core.runs.banks.reading import BankChoices, read_questions
from metacog_core.runs.banks.records import open_bank_file
from tests.conftest import run
from tests.support.banks import bank_of, csv_rows, json_lines

FOODS = ["Leek", "Plum", "Kale", "Rye"]
JAPANESE = ["ネギ", "スモモ", "ケール", "ライ麦"]
GERMAN = ["Lauch", "Pflaume", "Kohl", "Roggen"]


def row(item, language, options, key="B", **more):
    question = f"{item} in {language}?"
    fields = {"id": item, "lang": language, "question": question, "options": options}
    return {**fields, "answer": key, **more}


def languages(bank):
    return [(q.id, q.language, *q.translations) for q in bank.questions]


def without_language(content):
    return bank_of(content, roles={"language": ()}).questions


def combined(files, **options):
    opened = (open_bank_file(SourceFile(name, text.encode())) for name, text in files.items())
    return combine_banks([read_questions(file, BankChoices()) for file in opened], **options).bank


def test_rows_with_one_id_are_one_question_whose_base_is_english():
    bank = bank_of(
        json_lines(
            row("fruit", "日本語", JAPANESE, passage="読む。", topic="食べ物"),
            row("fruit", "en-US", FOODS, passage="Read.", topic="Food"),
            row("grain", "German", GERMAN, "D"),
            row("grain", "JA_JP", JAPANESE, "D"),
            row("leaf", "English", FOODS, "C"),
        )
    )
    assert languages(bank) == [("fruit", "en", "ja"), ("grain", "ja", "de"), ("leaf", "en")]
    fruit = bank.questions[0]
    assert fruit.translated_options("ja") == dict(zip(FOODS, JAPANESE, strict=True))
    asked = fruit.translated("ja")
    assert (asked.text, asked.answer, asked.context) == ("fruit in 日本語?", "スモモ", "読む。")
    assert asked.category == "Food"
    assert "Read 3 questions from “bank”." in bank.notes
    assert "2 in English (en), 2 in Japanese (ja) and 1 in German (de)" in " ".join(bank.notes)
    assert len({q.id for q in choose_questions(bank.questions, ["MC"], limit=2)}) == 2


@pytest.mark.parametrize(
    ("english", "other", "reason"),
    [
        (FOODS, row(1, "ja", JAPANESE, "A"), "in another position"),
        (FOODS, row(1, "ja", JAPANESE[:3]), "another number of distinct options"),
        (FOODS, row(1, "ja", [*JAPANESE[:3], "ネギ"]), "another number of distinct options"),
        (["a", "b", "a", "c"], row(1, "ja", ["あ", "い", "う", "う"]), "in another position"),
        (["10", "20", "30", "40"], row(1, "ja", ["30", "20", "10", "40"]), "in another order"),
        (["10", "20", "30", "40"], row(1, "ja", ["11", "21", "31", "41"]), "another number as"),
        (FOODS, row(1, "de", GERMAN[::-1]), "repeats a language"),
        (FOODS, row(1, "", JAPANESE), "names no language"),
    ],
)
def test_a_translation_that_does_not_fit_is_left_out_and_counted(english, other, reason):
    german = GERMAN if english is FOODS else english
    bank = bank_of(json_lines(row(1, "en", english), row(1, "de", german), other))
    assert languages(bank) == [("1", "en", "de")]
    assert bank.questions[0].translations["de"].answer == german[1]
    (note,) = (note for note in bank.notes if note.startswith("Left out: 1 translation, on line 3"))
    assert reason in note


def test_open_keys_may_mark_decimals_in_another_way():
    rows = [[1, "en", "Q?", "1,000.5"], [1, "de", "F?", "1.000,5"], [1, "fr", "Q ?", "7"]]
    bank = bank_of(csv_rows(["id", "locale", "question", "answer"], *rows))
    assert languages(bank) == [("1", "en", "de")]


@pytest.mark.parametrize(
    ("last_english", "last_other"),
    [("All of the above", "Alle genannten"), ("Lot", "上記のすべて")],
)
def test_options_that_refer_to_others_keep_their_order_in_all_languages(last_english, last_other):
    english, other = [*FOODS[:3], last_english], [*GERMAN[:3], last_other]
    (question,) = bank_of(json_lines(row(1, "en", english), row(1, "de", other))).questions
    assert (question.fixed_order, question.translated("de").fixed_order) == (english, other)
    assert not question.fits("2C")


def test_regions_are_kept_apart_only_for_two_of_one_language():
    written = ("pt_BR", "EN_us", "pt-PT", "zh_CN")
    bank = bank_of(json_lines(*(row(1, language, FOODS) for language in written)))
    assert languages(bank) == [("1", "en", "pt-br", "pt-pt", "zh")]


def test_ids_may_start_again_in_each_category():
    rows = [
        row(1, language, options, key, topic=topic)
        for language, options in (("en", FOODS), ("ja", JAPANESE))
        for topic, key in (("fruit", "B"), ("grain", "D"))
    ]
    answers = [(q.answer, q.translated("ja").answer) for q in bank_of(json_lines(*rows)).questions]
    assert answers == [("Plum", "スモモ"), ("Rye", "ライ麦")]


@pytest.mark.parametrize(
    "rows",
    [
        [row(1, "Python", FOODS), row(1, "Java", FOODS), row(1, "cs", FOODS)],
        [row(1, "en", FOODS), row(2, "ja", JAPANESE)],
        [row("", "en", FOODS), row("", "ja", JAPANESE)],
        [row(1, "en", FOODS), row(1, "English", FOODS)],
        # Unrelated questions, numbered from 0 in each language.
        [row(n, "en", FOODS, "ABCD"[n % 4]) for n in range(8)]
        + [row(n, "ja", JAPANESE, "ABCD"[n // 2]) for n in range(8)],
    ],
)
def test_a_language_column_that_means_something_else_changes_no_question(rows):
    questions = bank_of(json_lines(*rows)).questions
    assert questions == without_language(json_lines(*rows))
    assert [question.language for question in questions] == [""] * len(rows)


def test_the_command_maps_the_role_and_counts_a_question_once(write):
    rows = [[n, code, f"{code} {n}?", "x"] for n in range(4) for code in ("tlh", "en")]
    bank = ["--bank", write(csv_rows(["id", "Sprache", "question", "answer"], *rows))]
    result = run(
        "run", "--dry-run", "--format", "json", *bank, "--map", "language=Sprache", "--limit", "3"
    )
    assert [asked["prompt"][:2] for asked in json.loads(result.stdout)] == ["en"] * 3
    assert "4 in English (en) and 4 in tlh" in result.stderr


def test_a_folder_for_each_language_makes_a_crossed_run(tmp_path):
    banks = []
    for language, options in (("en", FOODS), ("ja", JAPANESE)):
        (folder := tmp_path / language).mkdir()
        (folder / "test.jsonl").write_text(global_mmlu(options))
        banks += ["--bank", folder]
    options = ["--dry-run", "--format", "json", "--formats", "MC", "--language", "en,ja"]
    english, japanese = json.loads(run("run", *banks, *options).stdout)
    assert (english["key"], japanese["key"]) == ("Plum", "スモモ")
    for food, translated in zip(FOODS, JAPANESE, strict=True):
        (letter,) = (own for own in "ABCD" if f"{own}. {food}" in english["prompt"])
        assert f"{letter}. {translated}" in japanese["prompt"]


@pytest.mark.parametrize("english", ["", "_en"])
def test_columns_can_name_their_language(english):
    header = [f"question{english}", f"options{english}", "answer", "question_ja", "options_ja"]
    foods, japanese = "|".join(FOODS), "|".join(JAPANESE)
    content = csv_rows(
        ["question_id", *header],
        [7, "Fruit?", foods, "Plum", "果物は?", japanese],
        [7, "Grain?", foods, "Rye", "穀物は?", japanese],
        [8, "Leaf?", foods, "Kale", "", ""],
        [9, "Stalk?", foods, "Leek", "茎は?", "ネギ|スモモ"],
    )
    bank = bank_of(content)
    assert languages(bank) == [("7", "en", "ja"), ("7 (2)", "en", "ja"), ("8", "en"), ("9", "en")]
    assert [q.translated("ja").answer for q in bank.questions[:2]] == ["スモモ", "ライ麦"]
    assert any(note.startswith("Left out: 1 translation, on line 5") for note in bank.notes)
    assert [question.language for question in without_language(content)] == [""] * 4


def test_someone_who_maps_one_languages_columns_gets_just_those():
    header = "question_en,answer_en,passage_en,question_de,answer_de"
    content = f"{header}\nFruit?,Plum,Read.,Obst?,Pflaume\n"
    assert bank_of(content).questions[0].translated("de").answer == "Pflaume"
    roles = {"question": ("question_de",), "answer": ("answer_de",)}
    (question,) = bank_of(content, roles=roles).questions
    assert (question.text, question.context, question.language) == ("Obst?", "", "")


def global_mmlu(options, key="B"):
    fields = {f"option_{letter}": text for letter, text in zip("abcd", options, strict=True)}
    labels = {"sample_id": "food/test/0", "subject": "food"}
    return json_lines({**labels, "question": f"{options[0]}?", **fields, "answer": key})


@pytest.mark.parametrize(
    "names", [("ja/test-00000", "en/test-00000"), ("mmlu_JA-JP", "mmlu_EN-US"), ("jp", "English")]
)
def test_files_whose_names_differ_in_a_language_are_joined(names):
    files = {f"{names[0]}.jsonl": global_mmlu(JAPANESE), f"{names[1]}.jsonl": global_mmlu(FOODS)}
    bank = combined(files)
    assert languages(bank) == [("food/test/0", "en", "ja")]
    assert bank.questions[0].category == "food"
    assert len(combined(files, joins_translations=False).questions) == 2


def test_files_are_joined_by_their_language_columns_and_a_misfit_names_its_file():
    bank = combined(
        {
            "a.jsonl": json_lines(row(1, "de", GERMAN), row(2, "de", GERMAN)),
            "b.jsonl": json_lines(row(2, "ja", JAPANESE, "C"), row(1, "ja", JAPANESE)),
        }
    )
    assert languages(bank) == [("1", "de", "ja"), ("2", "de")]
    assert bank.notes[-1].startswith("In “b.jsonl”: Left out: 1 translation, on line 1")


def test_each_set_of_translated_files_is_a_category():
    files = {
        f"{code}_{topic}.jsonl": json_lines(row(1, "", options))
        for topic in ("law", "art")
        for code, options in (("en", FOODS), ("ja", JAPANESE))
    }
    assert languages(combined(files)) == [("law:1", "en", "ja"), ("art:1", "en", "ja")]


@pytest.mark.parametrize(
    ("names", "item"), [(("exam_cs", "exam_ml"), 1), (("law_en", "art_ja"), 1), (("en", "ja"), "")]
)
def test_other_files_stay_categories(names, item):
    bank = combined({f"{name}.jsonl": json_lines(row(item, "", FOODS)) for name in names})
    assert languages(bank) == [(f"{name}:1", "") for name in names]
