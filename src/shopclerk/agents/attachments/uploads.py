"""Adds an upload to a conversation, from HTTP, the portal or the terminal.

Like a click, it is an entry of the conversation: it shows a card, and the next turn's note mentions it.
"""

import secrets

from sqlalchemy import Connection, select, update

from shopclerk.agents.attachments.unpacking import unpack
from shopclerk.agents.merchant import FilesCard, MerchantDeps
from shopclerk.agents.sandbox.process import MB
from shopclerk.agents.workspace import Folder, UploadedFiles
from shopclerk.agents.workspace.tables import files
from shopclerk.chat.conversation import Conversation
from shopclerk.chat.hooks import copy_to_fork
from shopclerk.chat.output import new_entry
from shopclerk.chat.tables import conversations, entries
from shopclerk.core.errors import BadInput, Refusal
from shopclerk.core.languages.translation import translate
from shopclerk.core.text import one_line
from shopclerk.engine.events import Event
from shopclerk.engine.fence import fence, record

_MOST_NOTES = 20


async def upload_file(
    conversation: Conversation[MerchantDeps], name: str, content: bytes
) -> tuple[str, list[Event]]:
    """The new entry's client id and events. A file of the same name is replaced."""
    settings, locale = conversation.wiring.settings, conversation.session.locale
    name, limit = one_line(name)[-255:], settings.workspace.max_file_mb
    if len(content) > limit * MB:
        raise BadInput(translate(locale, "{path} is over {limit} MB.", path=name, limit=limit))
    async with conversation.wiring.agent.deps.workspace.unpacking:
        upload = await unpack(name, content, settings)
    if not upload.contents:
        [why] = upload.notes
        raise BadInput(f"{name}: {translate(locale, why.template, **why.values)}".strip())
    try:
        return await conversation.wiring.running.to_the_end(add_upload(conversation, name, upload))
    except Refusal as quota:
        raise BadInput(translate(locale, quota.template, **quota.values)) from None


def folder_of(conversation: Conversation[MerchantDeps]) -> Folder:
    """For reading, outside any turn."""
    wiring = conversation.wiring
    return Folder(wiring.database, wiring.settings.workspace, conversation.id, entry=0)


async def add_upload(
    conversation: Conversation[MerchantDeps], name: str, upload: UploadedFiles
) -> tuple[str, list[Event]]:
    wiring, session, client_id = conversation.wiring, conversation.session, secrets.token_urlsafe(12)
    async with new_entry(wiring, session, client_id, hide_failure=True) as output:
        ctx = output.ctx
        await ctx.deps.workspace.of(ctx).write(upload.contents)
        notes = [f"{n.path}: {ctx.translate(n.template, **n.values)}" for n in upload.notes[:_MOST_NOTES]]
        card = FilesCard(
            title=ctx.translate("Attached: {name}", name=name),
            entry=ctx.entry,
            files=tuple(upload.summaries),
            notes=tuple(notes),
            more_notes=len(upload.notes) - len(notes),
        )
        await output.emit(card)
        output.note_for_model = _note_for_model(upload)
    return client_id, output.stream.events


def carry_uploads(connection: Connection, parent: str, fork: str) -> None:
    """Gives a new fork the uploads that came after its start, which the model then hears of afresh.

    They keep their entries' numbers, as their cards' links have those.
    """
    this = conversations.c.id == fork
    start = select(conversations.c.entries).where(this).scalar_subquery()
    wrote = select(files.c.entry).where(files.c.conversation_id == parent)
    clicks = select(entries).where(entries.c.conversation_id == parent, entries.c.text.is_(None))
    later = clicks.where(entries.c.number > start, entries.c.number.in_(wrote)).order_by(entries.c.number)
    for entry in connection.execute(later).mappings().all():
        connection.execute(entries.insert(), {**entry, "conversation_id": fork, "told": not entry["remark"]})
        copy_to_fork(connection, files.c.entry, parent, fork, entry["number"] + 1, since=entry["number"])
        connection.execute(update(conversations).where(this).values(entries=entry["number"]))


def _note_for_model(upload: UploadedFiles) -> str:
    listed = fence([summary.line() for summary in upload.summaries], budget=700)
    notes = [record(note.path, note.text) for note in upload.notes]
    changed = f"\nOn the way in:\n{fence(notes, budget=400)}" if notes else ""
    return f"The user attached files:\n{listed}{changed}"
