"""What students send: names, uploads, code that misbehaves, and too much of anything."""

import itertools
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from leagues import League, secret_in, wait_for, words, zipped
from support import ROOMIEST, bot

from snakery.errors import InputError
from snakery.league import quotas
from snakery.league.bot_files import BotFiles
from snakery.league.database import Database
from snakery.league.submissions import Submissions

numbers = itertools.count()


@pytest.fixture(scope="module")
def league(tmp_path_factory):
    with League(tmp_path_factory.mktemp("submissions") / "league") as league:
        league.student("Zoë")
        yield league


@pytest.fixture
def student(league):
    student = league.student(f"student {next(numbers)}")
    yield student
    league.organiser().post(f"/players/{student.id}/removed", data={"removed": "yes"})


def upload(student, name, content):
    return student.post("/bot/upload", files={"file": (name, content)})


@pytest.mark.parametrize(
    ("name", "message"),
    [
        (" ", "1 to 60 characters"),
        ("\u200d\u202e", "1 to 60 characters"),
        ("x" * 61, "1 to 60 characters"),
        ("ZOE\N{COMBINING DIAERESIS}\u200b ", "is taken"),
        ("floodfill", "is taken"),
    ],
)
def test_names_that_would_mislead_are_refused(league, name, message):
    fields = {"secret": secret_in(league.links["Class"]), "name": name}
    refused = league.visitor().post("/join", data=fields)
    assert refused.status_code == 400 and message in refused.text


def test_a_file_with_a_bom_and_crlf_reads_like_a_clean_one(student):
    opened = upload(student, "My Bot (1).py", bot().replace("\n", "\r\n").encode("utf-8-sig"))
    assert opened.json()["bot"]["files"] == [{"name": "submission.py", "text": bot()}]


def test_a_zip_plays_with_its_data_and_cannot_write_outside(student, league):
    code = bot("print(open('way.txt').read())", ROOMIEST)
    files = {"submission.py": code, "way.txt": "from the zip", "../../up.py": "", "__MACOSX/x": ""}
    opened = upload(student, "bot.zip", zipped(files)).json()["bot"]["files"]
    assert [file["name"] for file in opened] == ["submission.py", "up.py", "way.txt"]
    assert "from the zip" in student.post("/bot/try", data={"code": code}).text


def test_one_file_replaces_its_namesake_or_else_the_one_that_plays(student):
    upload(student, "bot.zip", zipped({"my/submission.py": bot(), "my/helper.py": "# old"}))
    upload(student, "helper.py", b"# new")
    opened = upload(student, "bot (2).py", b"# mine").json()["bot"]["files"]
    assert {file["name"]: file["text"] for file in opened} == {
        "my/helper.py": "# new",
        "my/submission.py": "# mine",
    }


def test_a_form_with_no_stated_length_has_the_same_limit(student):
    kind = {"Content-Type": "application/x-www-form-urlencoded"}
    refused = student.post("/bot/restore", content=iter([b"version=", bytes(20_000)]), headers=kind)
    assert refused.status_code == 413 and "shorten it" in refused.text


BAD_UPLOADS = {
    "Upload a .py file": ("bot.brain", b"x"),
    "not UTF-8": ("bot.py", bot().encode("utf-16")),
    "200 kB of code": ("bot.py", b"#" * (quotas.CODE_BYTES + 1)),
    "it is damaged": ("bot.zip", zipped({"submission.py": bot()})[:-30]),
    "No bot was found": ("bot.zip", zipped({"url.txt": "http://127.0.0.1:1"})),
    "no archive or notebook": ("bot.zip", zipped({"submission.py": bot(), "in.zip": zipped({})})),
    "zeros does not fit": ("bot.zip", zipped({"submission.py": bot(), "zeros": bytes(3 << 20)})),
    "and 100 files": ("bot.zip", zipped({f"{n}.py": "" for n in range(101)})),
    "may hold 2 MB": ("bot.zip", bytes(3 << 20)),
}


@pytest.mark.parametrize("message", BAD_UPLOADS)
def test_a_bad_upload_is_explained_and_leaves_the_draft(student, message):
    student.post("/bot/draft", data={"code": "# my draft"})
    refused = upload(student, *BAD_UPLOADS[message])
    assert refused.status_code in (400, 413) and message in refused.text
    assert "# my draft" in student.get("/bot").text


def test_submitting_twice_makes_one_version(student):
    sent = [student.post("/bot/submit", data={"code": bot()}) for _ in range(2)]
    assert [answer.status_code for answer in sent] == [201, 200]
    assert "Version 1 " in student.get("/bot/status").text


def test_a_bot_reaches_neither_the_folder_nor_the_site(student, league):
    database = league.folder / "league.sqlite"
    attempts = [
        f"open('{database}', 'rb')",
        f"open('{database}-wal', 'ab')",
        f"os.listdir('{league.folder}')",
        f"os.rename('{database}', '{database}.gone')",
        f"open('/proc/{league.process.pid}/environ')",
        "os.listdir(os.path.dirname(os.path.dirname(__file__)))",
        f"socket.create_connection(('127.0.0.1', {league.listener.port}))",
    ]
    attempting = "".join(
        f"try: {attempt}\nexcept PermissionError: print('refused', {n}, end=';')\n"
        for n, attempt in enumerate(attempts)
    )
    tried = student.post("/bot/try", data={"code": bot(top=f"import os, socket\n{attempting}")})
    assert "".join(f"refused {n};" for n in range(len(attempts))) in words(tried)


def test_text_that_names_a_player_is_only_code(student, league, tmp_path):
    """An agent's class would run in Snakery's own process, where it could write this file."""
    escaped = tmp_path / "escaped"
    agent = f"open('{escaped}', 'w')\nfrom snakery import Agent\nclass Mine(Agent): pass"
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        organiser, named = league.organiser(), league.student(url, repr(url))
        assert "SyntaxError" in named.post("/bot/submit", data={"code": url}).text
        assert "SyntaxError" in named.post("/bot/try", data={"code": url}).text
        assert "PermissionError" in student.post("/bot/try", data={"code": agent}).text
        student.post("/bot/submit", data={"code": agent})
        wait_for(student, "/bot/status", "cannot play")
        for text in (url, "submission.py:Mine", "x.brain", "perfect"):
            assert organiser.post("/organiser/agents", data={"agent": text}).status_code == 400
        organiser.post("/finals")
        wait_for(organiser, "/organiser/finals", "is finished")
        assert f"{url}cannot play: syntax" in words(organiser.get("/finals/1"))
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert not escaped.exists()


def test_a_practice_game_explains_a_death_and_can_be_played_again(student):
    def tried(seed):
        answer = student.post("/bot/try", data={"code": bot("return 'up'"), "seed": seed})
        return words(answer).partition("CPU time")[0]

    seed = next(seed for seed in range(1, 15) if "Why it died" in tried(seed))
    assert "Its last moves: up" in (report := tried(seed)) and tried(seed) == report


def test_text_that_no_encoding_takes_stops_nothing(student):
    code = bot("print('\\ud800\\0\\x1b[2J')", "raise ValueError('<i>\\ud800')")
    assert "ValueError: &lt;i&gt;" in student.post("/bot/try", data={"code": code}).text
    student.post("/bot/submit", data={"code": code})
    wait_for(student, "/bot/status", "ValueError: &lt;i&gt;")


def test_a_student_has_one_practice_game_at_a_time(student, league):
    slow = {"code": bot(top="import time; time.sleep(2)")}
    with ThreadPoolExecutor(2) as threads:
        both = threads.map(lambda _: student.post("/bot/try", data=slow).status_code, range(2))
        assert sorted(both) == [200, 429]


def test_one_students_rate_does_not_limit_another(student, league):
    statuses = [student.post("/bot/submit", data={"code": "#"}).status_code for _ in range(11)]
    assert statuses == [201, *[200] * 9, 429]
    league.student("unhindered", "#")


def test_storage_is_limited(tmp_path):
    submissions = Submissions(Database(tmp_path))
    large = BotFiles("bot.py", {"data": bytes(quotas.UPLOAD.size - 1000)})
    with pytest.raises(InputError, match="20 MB"):
        for number in range(11):
            submissions.submit(1, large.with_code(f"# {number}"))
    assert len(submissions.versions(1)) == 10
