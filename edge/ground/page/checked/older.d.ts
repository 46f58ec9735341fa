// What the checked scripts use of the older ones.

type Described = { name: string };
type Content = Described | string | number | false | null | undefined | Content[];

declare module "*/dom.js" {
  export function $(selector: string): HTMLElement;
  export function h(name: string, props?: Record<string, unknown> | null, ...children: Content[]): Described;
  export function render(parent: Element, ...children: Content[]): void;
  export function setText(element: Element, text: string): void;
}

declare module "*/store.js" {
  type Place = { view: string; visit?: string; defect?: string | null; picture?: string | null };
  export const store: {
    mode: "desk" | "live" | "replay";
    place: Place;
    /** The view as the station sent it, and `content` is that with the waiting edits. */
    received: View;
    content: View;
    logbook?: LogbookName;
    tally: ReviewProgress;
    words: Words;
    done: { id: string; words: string }[];
    lastEdit: string;
  };
  export function show(change: Partial<Place>): void;
  export function read(): Promise<void>;
  export function post(action: string, fields: object): Promise<{ id: string; words: string }>;
  export function reason(error: unknown): string;
  export function inTurn<Result>(job: () => Promise<Result>): Promise<Result>;
  export function remember(edit: { id: string; words: string }, place: Place): void;
  export function address(name: string, query: Record<string, string>): string;
  export function redraw(): void;
  export function go(place: Place): Promise<void>;
  export function send<Action extends keyof Requests>(action: Action, fields: Requests[Action]): Promise<{ id: string } | null>;
}

declare module "*/notes.js" {
  export function notesWaiting(): number;
}

declare module "*/sheet.js" {
  export function openSheet(heading: string, ...content: Content[]): void;
  export function closeSheet(): void;
}

declare module "*/parts.js" {
  export function sourceOf(picture: PagePicture): string;
  export function day(utcS: number | null): string;
  export function moment(utcS: number | null): string;
  export function count(number: number, thing: string): string;
  export function facts(...all: (string | number | false | null | undefined)[]): string;
  export function sentence(text: string | null): string;
  export function tag(state: string | null, words?: string): Content;
  export function evidence(sighting: PageSighting, sidePx?: number): Described;
}
