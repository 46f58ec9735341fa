// The page's own types. The station's messages, such as PageDefect, are in build/messages.d.ts, which `make lint` writes.

type View = FlightView | FarmView | ReviewView;

/** One step of a review: a `defect`, which may be an `earlier` one to look for, or a `side`. */
type Item = { key: string; waits: boolean; defect?: PageDefect; earlier?: PageEarlierDefect; side?: SidePicture };

type StoredEdit = { [Action in keyof Requests]: { action: Action; fields: Requests[Action] } }[keyof Requests] & {
  id: string;
  madeAt: number;
  logbook: LogbookName;
  /** The ref or the turbine, for messages. */
  about: string;
  refusal?: { status: number; message: string };
};
