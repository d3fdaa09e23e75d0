"""A seeded model of two tabs that type while the network, the site and the tabs themselves fail.

Every line that is typed is unique. At the end, each has to be in the draft, unless the student
chose another text over it. Once the starter is restored, all have to be on earlier drafts' pages.
The seed fixes the steps, but not how they race with the pages. DRAFT_SEEDS=100 runs more seeds.
"""

import os
import random
import re
from collections import Counter

import pytest
from editing import FAILURES, Computer, append
from leagues import League, zipped
from support import bot, wait_until

SEEDS = range(int(os.environ.get("DRAFT_SEEDS", "2")))
STEPS = 45
FILES = ["submission.py", "helper.py"]
CHOOSE = """(keepsOwn) => {
    const texts = [...document.querySelectorAll("#texts pre")].map((pre) => pre.textContent);
    if (!texts.length) return null;
    document.getElementById(keepsOwn ? "keep-own" : "keep-other").click();
    const side = (column) => texts.filter((_, index) => index % 2 === column).join("");
    return keepsOwn ? [side(0), side(1)] : [side(1), side(0)];
}"""
"""It gives the text that was chosen, and the one that was on the screen beside it."""
IS_SETTLED = "!localStorage.length && document.getElementById('choice-tab').hidden"


def lines_in(text):
    return set(re.findall(r"typed \d+ here", text))


@pytest.fixture(scope="module")
def league(tmp_path_factory):
    with League(tmp_path_factory.mktemp("model") / "league") as league:
        yield league


class Model:
    def __init__(self, browser, league, seed):
        self.league, self.chance = league, random.Random(seed)
        self.student = league.student(f"student {seed}")
        files = zipped({"submission.py": bot(), "helper.py": "", "weights.bin": b"\0\xff"})
        self.student.post("/bot/upload", files={"file": ("bot.zip", files)})
        # With an odd seed the tabs share a browser, and so what it keeps.
        self.computers = [Computer(browser, self.student) for _ in range(2 - seed % 2)]
        self.homes = [self.computers[0], self.computers[-1]]
        self.tabs = [home.open() for home in self.homes]
        self.typed, self.given_up, self.done = set(), set(), Counter()

    def step(self):
        weights = {
            self.type: 12,
            self.save: 6,
            self.type_during_a_save: 3,
            self.wait: 4,
            self.change_network: 5,
            self.deliver_late: 2,
            self.reopen: 2,
            self.choose: 4,
        }
        (action,) = self.chance.choices(list(weights), list(weights.values()))
        action(self.chance.randrange(2))
        self.tabs[0].wait_for_timeout(self.chance.choice([0, 30]))

    def type(self, who):
        line, tab = f"typed {len(self.typed)} here", self.tabs[who]
        tab.locator(f"#files [value='{self.chance.choice(FILES)}']").dispatch_event("click")
        append(tab, f"# {line}\n")
        self.typed.add(line)

    def save(self, who):
        self.tabs[who].evaluate("dispatchEvent(new Event('focus'))")

    def type_during_a_save(self, who):
        home, usual = self.homes[who], self.homes[who].fate
        home.fail("slow")
        for action in (self.type, self.save, self.type):
            action(who)
        home.fate = usual
        home.release()

    def wait(self, who):
        self.homes[who].skip(self.chance.choice([2, 7]))

    def change_network(self, who):
        fates = self.chance.choices([*FAILURES, "answer lost", "delivered", "delivered"], k=2)
        chance = random.Random(self.chance.random())
        self.homes[who].fate = lambda: chance.choice(fates)

    def deliver_late(self, who):
        home, which = self.homes[who], self.chance.random()
        if home.hung:
            home.deliver(*home.hung.pop(int(which * len(home.hung))))
            self.done["late"] += 1

    def reopen(self, who):
        self.tabs[who].close()
        self.tabs[who] = self.homes[who].open()

    def choose(self, who):
        if texts := self.tabs[who].evaluate(CHOOSE, self.chance.random() < 0.5):
            chosen, rejected = map(lines_in, texts)
            self.given_up |= rejected - chosen
            self.done["choices"] += 1

    def restart_the_site(self):
        for part in self.league.process.children():
            part.kill()

    def settle(self):
        """The network is sound again, and the student opens the page once more."""

        def have_settled():
            for who in range(2):
                self.homes[who].skip(7)
                self.tabs[who].wait_for_timeout(150)
                self.choose(who)
            return all(tab.evaluate(IS_SETTLED) for tab in self.tabs)

        for who, home in enumerate(self.homes):
            home.fail("delivered")
            self.reopen(who)
        while any(home.hung for home in self.homes):
            self.deliver_late(self.chance.randrange(2))
        wait_until(have_settled, 60)

    def shown(self, who):
        texts, tab = {}, self.tabs[who]
        self.save(who)
        tab.wait_for_timeout(100)
        for name in FILES:
            tab.locator(f"#files [value='{name}']").dispatch_event("click")
            texts[name] = tab.evaluate("ace.edit('editor').getValue()")
        return texts


@pytest.mark.parametrize("seed", SEEDS)
def test_every_typed_line_can_be_had_back(browser, league, seed):
    model = Model(browser, league, seed)
    try:
        for step in range(STEPS):
            model.step()
            if step == STEPS // 2 and seed % 4 == 1:
                model.restart_the_site()
        model.settle()
        student = model.student
        draft = student.get("/bot/draft").json()["bot"]["files"]
        texts = {file["name"]: file.get("text") for file in draft}
        assert texts.pop("weights.bin") is None
        assert model.typed - model.given_up <= lines_in("".join(texts.values()))
        wait_until(lambda: model.shown(0) == model.shown(1) == texts, 30)
    finally:
        for computer in model.computers:
            computer.close()
    student.post("/bot/restore", data={"version": "starter"})
    pages = re.findall(r"/bot/drafts/\d+", student.get("/bot/drafts").text)
    assert lines_in("".join(student.get(page).text for page in pages)) == model.typed
    print(f"seed {seed}: {len(model.typed)} lines, {len(pages)} drafts, {dict(model.done)}")
