export interface Note {
  id: number;
  ownerId: number;
  title: string;
  body: string;
}

/** The notes table, shared by all users. */
export interface NoteStore {
  find(id: number): Promise<Note | undefined>;
  insert(note: Omit<Note, "id">): Promise<Note>;
  setTitle(id: number, title: string): Promise<void>;
}

/** What the router hands to each exported handler once the session is verified. */
export interface Context {
  userId: number;
  notes: NoteStore;
}

export class HttpError extends Error {
  constructor(readonly status: number, message: string) {
    super(message);
  }
}
