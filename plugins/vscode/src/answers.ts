// The parts of the server's answers that are used here.

/** The left side of a diff that the list of changes opens. */
export const OLD_SCHEME = "gitreview-old";

export type Side = "old" | "new";

export interface Lines {
  startLine: number;
  endLine: number;
}

export interface Comment {
  id: string;
  author: string;
  agent: string | null;
  body: string;
  createdAt: string;
  editedAt: string | null;
  editedBy: string | null;
  outcome: string | null;
  private: boolean;
  draft: boolean;
}

export interface Thread {
  id: string;
  review: string;
  uri: string | null;
  file: string | null;
  range: Lines | null;
  side: Side;
  anchor: "exact" | "moved" | "edited" | "outdated";
  snapshot: string | null;
  status: "open" | "resolved";
  outcome: string | null;
  waitingOn: "author" | "reviewer" | null;
  addressedWithoutChange: boolean;
  suggestion: string | null;
  private: boolean;
  draft: boolean;
  body: string;
  comments: Comment[];
  mine: string[];
  blocking: boolean;
  commit: string | null;
  nearby: object | null;
}

export interface Review {
  id: string;
  name: string;
  state: "open" | "closed";
  open: number;
  private: boolean;
  active: boolean;
  request: Request | null;
  mergedAs: string | null;
}

export interface Request {
  author: string;
  title: string;
  body: string;
  branch: string;
  target: string;
  version: number;
}

export interface InboxItem {
  id: string;
  review: string;
  title: string;
  author: string | null;
  reason: string;
  says: string;
  threads: string[];
  stack: string[];
  branch: string | null;
  worktree: string | null;
  here: boolean;
  mine: boolean;
}

export interface Inboxed {
  items: InboxItem[];
  notes: string[];
  unpushed: boolean;
}

export interface ChangedFile {
  file: string;
  oldFile: string | null;
  status: "added" | "deleted" | "modified" | "renamed";
  form: "text" | "binary" | "large" | "submodule";
  blob: string;
  viewed: boolean;
  generated: boolean;
  uri: string | null;
  oldUri: string | null;
}

export interface Changed {
  compared: string;
  files: ChangedFile[];
  notes: string[];
  status: {
    review: Review | null;
    role: "author" | "reviewer" | null;
    drafts: number;
    gate: { message: string }[] | null;
    stack: string[];
    remoteHead: string | null;
    unpushed: Record<string, number>;
  };
  drift: string | null;
  reviewers: { who: string; state: string; says: string; when: string; body: string }[];
}

export interface Plan {
  review: string;
  branch: string;
  target: string | null;
}

export interface PlannedRequest extends Said {
  plan: Plan;
  message: string;
  usualReviewers: string;
  targets: string[];
}

export interface Said {
  says: string;
}

/** Which of a box's buttons sent its text. */
export interface Manner {
  draft?: boolean;
  nit?: boolean;
}

export interface Folder {
  uri: string;
  name: string;
  reviews: Review[];
  remote: string | null;
  error: { code: string; message: string; hint: string } | null;
}

/** What text is written on: code as it was shown, a thread, or a comment. */
export interface Target {
  uri: string;
  range?: Lines | null;
  side?: Side;
  text?: string;
  review?: string;
  thread?: string;
  comment?: string;
}

export interface Begun {
  id: string;
  review: string | null;
  private: boolean;
}
