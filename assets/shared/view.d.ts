// What a page's module gives the controller. Only `draw` is needed.

import type { Failure, Options, Orders } from "./protocol";

export interface View {
  /** Draws the fields of a `Reply`. The controller then draws its `panel`. */
  draw(reply: any, moreToCome: boolean): void;
  /** Removes what `draw` drew, since a failure or an offer takes its place. */
  withdraw?(failure?: Failure): void;
  /** A question has been asked, so what is on screen is out of date. */
  wait?(): void;
  /** Its answer is slow to come. */
  dim?(): void;
  /** Sees every message first, for the fields of `Session.include`. */
  receive?(message: any): void;
  /** A point or a bar of the panel's chart was clicked. */
  pick?(key: string): void;

  /** The changes with any others that follow from them. */
  adjust?(changes: Options): Options;
  /** Shows the options in controls other than fields, tabs and pickers. */
  showOptions?(options: Options, changes: Options): void;
  /** The orders that go with a change. */
  orders?(changes: Options, orders: Orders): Orders;
  /** Options that the server gets in place of the stored ones, in questions and downloads. */
  toServer?(options: Options): Options;
  /** Options that are found only as a question is sent, such as the rows that are in view. */
  question?(): Options;
  /** Why these options cannot be sent, if so. */
  refusal?(sent: Options): Failure | null;

  /** The changes that a link makes, where they differ from its parameters. */
  fromLink?(linked: Options, query: URLSearchParams): Options;
  /** The options for a link, what of the user's it holds if not a text, and any warning. */
  toLink?(options: Options): { options: Options; holds?: string; warning?: string };
  /** Names of the page's own state that a link replaces only with a way back. */
  entered?: string[];
  /** Options that "Restore mine" always brings back too. */
  restoredWith?: string[];
  /** A download's name, without its extension. */
  fileName?(options: Options, format: string): string;
  /** For a download that the browser has to finish. */
  finishFile?(response: Response, format: string): Promise<Blob> | undefined;

  /** Whether slow work gets a Cancel button, which gives the order `paused`. */
  canCancel?: boolean;
  /** How long typing must rest before it is sent, where each answer is costly. */
  restMs?: number;
  /** Whether what is on screen goes on working, so that a lost connection need not cover it. */
  needsNoServer?(): boolean;
  /** What the page calls its text, if not "The text". */
  textName?: string;
  failureTitle?(failure: Failure): string | undefined;
  /** What "Choose another" opens, if not the page's first picker. */
  failedPicker?(): { open(): unknown };
  /** More buttons under a failure or, given null, under an offer. */
  otherActions?(failure: Failure | null): Node[];
}
