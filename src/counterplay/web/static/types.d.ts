// What the modules share, and what the server sends. Answers that only one view reads are described in that view.

type Shape = import("./core/dom.js").Shape;
type Heard<Answer> = import("./core/inquiry.js").Heard<Answer>;
type Child = Shape | string | boolean | null | undefined | Child[];
type Props = Record<string, any>;
type Button = (key: string, act: (event: MouseEvent) => unknown, props: Props, ...children: Child[]) => Shape;
type Typing = { target: HTMLInputElement };
type Query = Record<string, string | number | boolean | string[]>;
type Question = { path: string; query?: Query; body?: object };

/** A number that may be unknown. */
type Figure = number | null | undefined;

declare const Plotly: { react(node: HTMLElement, curves: object[], layout: object, settings: object): void };

interface ServerState {
  instance: string;
  version: number;
  game: string;
  built_in: { name: string; values: Record<string, unknown> } | null;
  runs: Run[];
  running: boolean;
  speed: number | null;
  busy: string | null;
  read_only: boolean;
  ended: boolean;
  offline?: boolean;
  batch: boolean;
  reports: number;
  review: { files: number; files_reviewed: number; hands: number; unread: number; done: boolean; version: number };
}

type Measure = "exploitability" | "convergence_indicator" | "max_regret_rate";

interface Run {
  id: number;
  key: string;
  name: string;
  game: string;
  algorithm: string;
  players: string[];
  colour: number;
  is_visit: boolean;
  sampled: boolean;
  locked: boolean;
  exact: boolean;
  public: boolean;
  /** How far a value may be off, if it is a quick flop. */
  quick_error: number | null;
  /** For hold'em with real cards. */
  table: {
    is_sampled: boolean;
    has_board: boolean;
    first_seat: number;
    chip: number;
    stakes: string[];
    bounties: number[];
  } | null;
  units: Units;
  /** The unit of exploitability, and how many of it a payoff is. */
  unit: string;
  scale: number;
  payoff_range: number;

  iterations: number;
  hands: number;
  nodes: number;
  threads: number;
  every: number | null;
  unsaved: boolean;
  history: Record<Measure | "iterations" | "nodes" | "seconds", Figure[]>;
  thresholds: Record<Measure, number | null>;
  crossings: Record<Measure, [number, number] | null>;
  costs: Record<Measure, number | null>;
  iteration_cost: number | null;
  /** The measure that its target is for, and a sampled table's bounds on that. */
  gap: number | null;
  gain: [number, number] | null;
  on_target: boolean;
  trust: { confirmed: number; values_error: number } | null;

  activity: string;
  problem: string | null;
  supposition: string;
  before_it: string;
  remarks: string[];
  notes: string[];
}

/** How many of the game's chips and payoffs make one of those that are shown. */
interface Units {
  chips: number;
  chip_name: string;
  values: number;
  value_name: string;
}

interface TableNow {
  board: string;
  pot: number;
  stacks: number[];
  to_call: number;
  player: number | null;
  folded: number[];
  hands?: Record<number, string>;
}

/** A place in a spot. */
interface Place extends TableNow {
  iterations?: number;
  line: string;
  start: string;
  movers: (number | null)[];
  options: string[];
  pot_shares: Record<string, number>;
  status: "solved" | "unsolved" | "unreached";
  probability: number;
  loss: Figure;
  values_ci95: Figure;
  locked: string[];
  bucketed: boolean;
  partial?: boolean;
  ranges: (SeatRange | null)[];
  charts?: Chart[];
}

/** Figures by row. Those of actions go by action, and then by row. */
type Columns = Record<string, any[] | undefined>;

interface Figures {
  combos: Figure;
  weight: Figure;
  fill: number;
  close: number;
  equity: Figure;
  value_here: Figure;
  realisation: Figure;
  strategy: Figure[];
  values_here: Figure[];
}

interface Group {
  names: string[];
  cells: Columns;
  whole: Columns;
}

/** The lists go by hand, and are there only after the flop. */
type SeatRange = { prize: Figure; groups: Record<string, Group> } & Partial<
  Record<"hands" | "cell" | "made" | "draw" | "reach" | "equity" | "value" | "realisation" | "strategy" | "values", any[]>
>;

interface Chart {
  seat: number;
  line: string;
  options: string[];
  word: string;
  share: number;
  names: string[];
  cells: Columns;
}

/** A graded decision of a review, in big blinds. */
interface Decision {
  number: number;
  hand: string;
  cards: string;
  position: string;
  street: string;
  action: string;
  best: string;
  loss: number;
  error: number;
  mistake: boolean;
  why: string;
  note: string;
  strategy: Record<string, number>;
  losses: Record<string, Figure>;
}
