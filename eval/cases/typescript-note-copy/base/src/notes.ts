import { HttpError, type Context, type Note } from "./context";

const MAX_TITLE = 120;

export async function getNote(ctx: Context, id: number): Promise<Note> {
  const note = await ctx.notes.find(id);
  if (!note || note.ownerId !== ctx.userId) throw new HttpError(404, "no such note");
  return note;
}

function checkedTitle(title: unknown): string {
  if (typeof title !== "string" || title.trim() === "" || title.length > MAX_TITLE) {
    throw new HttpError(400, `a title has 1 to ${MAX_TITLE} characters`);
  }
  return title.trim();
}

/** POST /notes */
export async function createNote(ctx: Context, title: unknown): Promise<Note> {
  return ctx.notes.insert({ ownerId: ctx.userId, title: checkedTitle(title), body: "" });
}
