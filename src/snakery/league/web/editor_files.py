"""A bot's files as the editor gets them and sends them back."""

from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta, Struct

from snakery.errors import InputError
from snakery.league import quotas
from snakery.league.bot_files import BotFiles
from snakery.league.drafts import Draft, Drafts, Stamp, digest_of
from snakery.players.handins.languages import language_of

T = TypeVar("T")
Writer = Annotated[str, Meta(max_length=40)]
Serial = Annotated[int, Meta(ge=0, le=2**53)]


class EditorFile(Struct, omit_defaults=True):
    name: str
    text: str | None = None
    digest: str = ""
    """A file that the editor cannot open has this, and its size, in place of its text."""
    size: int = 0


class EditorBot(Struct):
    main: str
    files: Annotated[list[EditorFile], Meta(max_length=2 * quotas.UPLOAD.files)]


class Save(Struct):
    bot: EditorBot
    stamp: tuple[Writer, Serial]
    seen: dict[Writer, Serial]


def text_of(name: str, content: bytes) -> str | None:
    """What the editor shows of a file, unless that is too long for it or is no UTF-8 text."""
    if len(content) > quotas.CODE_BYTES or (b"\0" in content and not language_of(name)):
        return None
    try:
        return content.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError:
        return None


def for_editor(draft: Draft) -> dict[str, object]:
    def described(name: str, content: bytes) -> EditorFile:
        text = text_of(name, content)
        return (
            EditorFile(name, None, digest_of(content), len(content))
            if text is None
            else EditorFile(name, text)
        )

    files = [described(*file) for file in sorted(draft.files.files.items())]
    return {"bot": msgspec.to_builtins(EditorBot(draft.files.main, files)), "stamp": draft.stamp}


def read_save(sent: str, drafts: Drafts, player: int) -> tuple[Draft, dict[str, int]]:
    """The draft that a page has sent, and the serials that it grew from."""
    save = _decoded(sent, Save)
    return Draft(_files_of(save.bot, drafts, player), Stamp(*save.stamp)), save.seen


def read_bot(sent: str, drafts: Drafts, player: int) -> BotFiles:
    return _files_of(_decoded(sent, EditorBot), drafts, player)


def _decoded(sent: str, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(sent, type=kind)
    except msgspec.DecodeError:
        raise InputError("The code did not arrive: reload the page.") from None


def _files_of(bot: EditorBot, drafts: Drafts, player: int) -> BotFiles:
    present = drafts.current(player).files.files
    by_digest = {digest_of(content): content for content in present.values()}

    def content_of(file: EditorFile) -> bytes | None:
        if file.text is None:
            return by_digest.get(file.digest) or drafts.earlier_content(player, file.digest)
        if file.name in present and text_of(file.name, present[file.name]) == file.text:
            return present[file.name]  # A file that was not edited keeps its own line ends.
        if len(content := file.text.encode()) > quotas.CODE_BYTES:
            raise InputError(f"Keep {file.name} within {quotas.CODE_BYTES // 1000} kB.")
        return content

    # Typed text is saved even if a data file beside it has left the earlier drafts meanwhile.
    contents = {file.name: content_of(file) for file in bot.files}
    files = {name: content for name, content in contents.items() if content is not None}
    (typed := BotFiles(bot.main, files)).check(drafts.upload)
    return typed
