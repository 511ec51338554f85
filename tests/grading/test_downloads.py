"""Whose each file in a learning system's download is."""

import unicodedata
import zipfile
from pathlib import Path

import pytest

from harness.diagnostics import Refusal
from harness.grading.intake import archives
from harness.grading.intake.downloads import read_download

BB = "Lab 4_a_b_attempt_2025-09-0"
DOWNLOADS = {
    "canvas": (["ba_LATE_7_501_lab-1.asm", "ba_LATE_7_502_x.inc", "dc_8_text.html"], "ba", "7"),
    "moodle": (
        [
            "A B_7_assignsubmission_file/lab.asm",
            "A B_7_assignsubmission_file/x.inc",
            "C D_8_assignsubmission_onlinetext/onlinetext.html",
        ],
        "A B",
        "Participant 7",
    ),
    "blackboard": (
        [
            f"{BB}1-10-00-00_old.asm",
            f"{BB}2-09-00-00_lab.asm",
            f"{BB}2-09-00-00_x.inc",
            f"{BB}2-09-00-00.txt",
            "Lab 4_c_b_attempt_2025-09-01-10-00-00_notes.pdf",
        ],
        "A B",
        "a_b",
    ),
    "brightspace": (
        [
            "7-9 - A B - Sep 5, 2025 803 PM/old.asm",
            "7-9 - A B - Sep 5, 2025 1003 PM/lab.asm",
            "7-9 - A B - Sep 5, 2025 1003 PM/x.inc",
            "8-9 - C D - Oct 1, 2025 8_03 AM - notes.pdf",
            "index.html",
        ],
        "A B",
        None,
    ),
    "gradescope": (
        ["e/submission_7/lab.asm", "e/submission_7/x.inc", "e/submission_8/notes.pdf"],
        "submission_7",
        "7",
    ),
}


@pytest.fixture
def download(write, zipped, tmp_path_factory):
    def download(files, *, is_zipped=True, wanted="lab"):
        files = files if isinstance(files, dict) else dict.fromkeys(files, "nop")
        top = tmp_path_factory.mktemp("download")
        write(top / "all.zip", zipped(files))
        with zipfile.ZipFile(top / "all.zip") as archive:
            archive.extractall(top / "all")
        path = top / ("all.zip" if is_zipped else "all")
        return read_download(path, tmp_path_factory.mktemp("scratch"), wanted)

    return download


def files_of(submission):
    return sorted(each.name for each in submission.path.iterdir())


@pytest.mark.parametrize("is_zipped", [True, False])
@pytest.mark.parametrize("system", DOWNLOADS)
def test_a_download_gives_each_student_their_last_files(system, is_zipped, download):
    members, name, key = DOWNLOADS[system]
    files = {it: "Name: A B (a_b)\r\n" if it.endswith(".txt") else "nop" for it in members}
    first, _ = download({**files, "__MACOSX/._junk": ""}, is_zipped=is_zipped).submissions
    assert files_of(first) == ["lab.asm", "x.inc"]
    assert (first.name, first.is_late) == (name, system == "canvas")
    assert first.keys == ({key} if key else set())
    times = {"blackboard": "2025-09-02 09:00", "brightspace": "2025-09-05 22:03"}
    assert first.time == times.get(system, "")


@pytest.mark.parametrize(
    ("member", "name", "key", "is_late", "file"),
    [
        ("LATE_anon_a1B2c_501_lab.asm", "anon_a1B2c", None, True, "lab.asm"),
        ("20251234_7_501_lab.asm", "20251234", "7", False, "lab.asm"),
        ("de_la_cruz_7_501_2025_lab.asm", "de_la_cruz", "7", False, "2025_lab.asm"),
        (unicodedata.normalize("NFD", "peña_LATE_7_501_a.s"), "peña", "7", True, "a.s"),
        ("w\\A B_7_assignsubmission_file_\\lab.asm", "A B", "Participant 7", False, "lab.asm"),
        ("A B_7_assignsubmission_file_lab_2.asm", "A B", "Participant 7", False, "lab_2.asm"),
        ("ab1 - 7-9 - A - B - Sep 5, 2025 8:03 PM - a - b.s", "A - B", "ab1", False, "a - b.s"),
    ],
)
def test_the_rarer_forms_of_a_name(download, member, name, key, is_late, file):
    (found,) = download([member]).submissions
    assert (found.name, found.keys, found.is_late) == (name, {key} - {None}, is_late)
    assert files_of(found) == [file]


def test_a_zip_need_not_say_that_its_names_are_utf8(write, zipped, tmp_path):
    path = write("all.zip", zipped({"jos??_7_501_lab.asm": "nop"}).replace(b"s??", "sé".encode()))
    assert read_download(path, tmp_path, "lab").submissions[0].name == "josé"


@pytest.mark.parametrize(
    "names",
    [
        ["hw_1_2025_ann.asm", "hw_1_2025_bob.asm"],
        ["ann_2025_10_a.s", "bob_2025_11_a.s"],
        ["ann.s", "bob.s", "a_1_501_x.s"],
    ],
)
def test_a_class_whose_names_only_resemble_a_download_is_not_one(download, names):
    assert download(names) is None


def test_a_suffix_stays_where_it_is_meant(download):
    files = {"part-1-2.asm": '.include "io-2.inc"', "io-2.inc": "", "q-1.s": "", "q-2.s": ""}
    files = {f"a_7_50{n}_{name}": text for n, (name, text) in enumerate(files.items())}
    (found,) = download(files).submissions
    assert files_of(found) == ["io-2.inc", "part-1.asm", "q-1.s", "q-2.s"]


def test_namesakes_are_told_apart_and_a_stray_file_is_listed(download):
    found = download(
        [*(f"Pat Lee_{n}_assignsubmission_file/a.s" for n in (7, 8)), "notes/a.s", "notes/b.s"]
    )
    assert [each.name for each in found.submissions] == ["Pat Lee (7)", "Pat Lee (8)"]
    assert found.strays == ("notes",)


@pytest.mark.parametrize("is_zipped", [True, False])
def test_an_empty_folder_still_gets_its_row(download, is_zipped):
    found = download(
        {"A_7_assignsubmission_file/": "", "B_8_assignsubmission_file/a.s": ""}, is_zipped=is_zipped
    )
    assert [files_of(each) for each in found.submissions] == [[], ["a.s"]]


def test_a_damaged_file_is_a_problem_and_not_a_missing_one(write, tmp_path):
    with zipfile.ZipFile("all.zip", "w") as archive:
        archive.writestr("a_7_501_lab.asm", "good")
        archive.writestr("a_7_502_util.asm", "fragile")
        archive.writestr("b_8_503_lab.asm", "good")
    path = write("all.zip", Path("all.zip").read_bytes().replace(b"fragile", b"damaged"))
    first, second = read_download(path, tmp_path, "lab").submissions
    assert "cannot be read" in first.problem and not second.problem


@pytest.mark.parametrize(
    ("name", "metadata"),
    [
        (
            "submission_metadata.yml",
            "submission_7:\n  :submitters:\n  - {':name': A B, ':sid': '01'}\n  - :name: C D\n"
            "  :created_at: 2025-09-05 20:03:11.5 Z\n",
        ),
        (
            "submission_metadata.csv",
            "First Name,Last Name,SID,Submission ID,Submission Time,Lateness (H:M:S)\n"
            "A,B,01,7,2025-09-05 20:03:11,00:10:00\nC,D,,7,2025-09-05 20:03:11,00:10:00\n",
        ),
    ],
)
def test_gradescopes_metadata_names_a_group(download, name, metadata):
    (found,) = download({"e/submission_7/a.s": "", f"e/{name}": metadata}).submissions
    assert (found.name, found.time) == ("A B and C D", "2025-09-05 20:03")
    assert (found.keys, found.is_late) == ({"7", "01"}, name.endswith("csv"))


@pytest.mark.parametrize("metadata", ["", "[", "- a", "a: b", "a: {':submitters': [b]}"])
def test_metadata_of_another_shape_is_refused(download, metadata):
    with pytest.raises(Refusal, match="not as Gradescope writes it"):
        download({"submission_7/a.s": "", "submission_metadata.yml": metadata})


@pytest.mark.parametrize("is_zipped", [True, False])
def test_a_download_beyond_the_limit_is_refused(download, monkeypatch, is_zipped):
    monkeypatch.setattr(archives, "MAX_MEMBERS", 1)
    with pytest.raises(Refusal, match="over the limit"):
        download(["a_7_501_a.s", "b_8_502_a.s"], is_zipped=is_zipped)


def test_our_reports_among_a_download_are_passed_over(write, tmp_path):
    for name in ("a_7_501_lab.asm", "out/.asmlab-reports", "out/grades.csv"):
        write(f"class/{name}", "")
    found = read_download(tmp_path / "class", tmp_path, "lab")
    assert ([each.name for each in found.submissions], found.strays) == (["a"], ())
