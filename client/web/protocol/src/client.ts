import { frame, FrameReader } from "./frames.js";
import { fileUrl, type Link, parseLink } from "./link.js";
import type { Ack, Delta, Message, Patch, Role, Status, WorldEvent } from "./messages.js";
import { Mirror } from "./mirror.js";
import { type Datum, Writes } from "./writes.js";

export interface ClientOptions {
  /** The default is `host` with the host's link and no name, `player` with a name, else `spectator`. */
  role?: Role;
  name?: string;
  /** A name belongs to the token that first joined with it, so keep this one. */
  token?: string;
  language?: string;
  /** A larger frame closes the connection. The default is the protocol's limit, 1 GiB. */
  maxFrameBytes?: number;
}

export type Command = string | { action: string; with?: Record<string, string | number> };

export type Connection = "connecting" | "connected" | "reconnecting" | "closed";

export interface Listeners {
  connection: (connection: Connection, reason: string) => void;
  status: (status: Status) => void;
  /** The mirror was replaced: on joining, and after a seek or a reload. */
  snapshot: () => void;
  /** Comes before the snapshot of a loaded save: forget all steps, lines and entity ids that you keep. */
  loaded: () => void;
  /** The mirror has moved on by a tick. */
  tick: (events: WorldEvent[]) => void;
}

interface Promised<T> {
  resolve: (value: T) => void;
  reject: (error: Error) => void;
}

interface Pending extends Promised<Ack> {
  command: object;
  /** It does not wait for room in the window. */
  isUrgent: boolean;
  /** Nor does one that a save is to hold. */
  isBeforeSave?: boolean;
}

const CONTROL = /^\s*(pause|resume|step|speed|view|kick|ban|unban|help)(\s|$)/i;
/** With more than this on their way, further writes wait, and so overwrite each other. */
const MAX_WRITE_COMMANDS = 16;
const MOST_COMMAND_BYTES = 2000;
const REFUSED_BY_LOAD = "A save was loaded first.";
const SILENCE_MS = 15000;
const HEARTBEAT_MS = 10000;
const FIRST_RETRY_MS = 100;
const LONGEST_RETRY_MS = 3000;

/** A connection that comes back by itself, and carries each command out once. */
export class Client {
  readonly mirror = new Mirror();
  readonly link: Link;
  role: Role;
  connection: Connection = "connecting";
  /** It stays the same while the server goes on with one session, also after a restart. */
  session?: string;
  status: Status = { mode: "live", paused: false, speed: 1, tick: 0, first: 0, last: 0 };

  private readonly token: string;
  private readonly listeners: { [Name in keyof Listeners]: Listeners[Name][] } = {
    connection: [],
    status: [],
    snapshot: [],
    loaded: [],
    tick: [],
  };
  private unsent: Pending[] = [];
  private readonly unacknowledged = new Map<number, Pending>();
  private readonly writes = new Writes();
  private openWrites = 0;
  private unsentUrgent = 0;
  /** The server's count of loads for the session that the mirror and the caller's ids belong to. */
  private knownLoads?: number;
  private readonly questions = new Map<number, Promised<unknown>>();
  private socket?: WebSocket;
  private timer?: ReturnType<typeof setTimeout>;
  private retryMs = FIRST_RETRY_MS;
  private spokeAt = 0;
  private window = 0;
  private lastCommand = 0;
  private lastQuestion = 0;

  constructor(
    link: string,
    private readonly options: ClientOptions = {},
  ) {
    this.link = parseLink(link);
    this.role = options.role ?? (options.name ? "player" : this.link.isHost ? "host" : "spectator");
    this.token = options.token ?? Client.newToken();
    this.connect();
  }

  static newToken(): string {
    return [...crypto.getRandomValues(new Uint32Array(6))]
      .map((part) => part.toString(16).padStart(8, "0"))
      .join("");
  }

  on<Name extends keyof Listeners>(name: Name, listener: Listeners[Name]): void {
    this.listeners[name].push(listener);
  }

  /** Takes what a person would type, or an action with its parameters. A refusal is an ack, not an error. */
  command(command: Command): Promise<Ack> {
    if (typeof command !== "string") return this.order(command);
    // The server would refuse it too, and end the connection over one that is far too long.
    if (new TextEncoder().encode(command).length > MOST_COMMAND_BYTES) {
      const error = `A command may have at most ${MOST_COMMAND_BYTES} bytes.`;
      return Promise.resolve({ id: 0, tick: this.mirror.tick, command, ok: false, error });
    }
    return this.order({ text: command }, this.role === "host" && CONTROL.test(command));
  }

  /** For a host: a command of the player with that name or id, who needs no connection. Begin with `join`. */
  commandAs(player: string | number, command: Command): Promise<Ack> {
    return this.order({ ...(typeof command === "string" ? { text: command } : command), as: player });
  }

  /**
   * For a host: writes a value, or with a key one cell of a set or table, at the start of the next tick. A cell's
   * latest wins. There is no ack: one that does not fit is reported by a `warning` event.
   */
  set(entity: number, field: string, value: Datum, key?: Datum): void {
    if (this.role !== "host") throw new Error("only a host can write values");
    if (this.connection === "closed") return;
    if (this.writes.isEmpty) queueMicrotask(() => this.sendCommands());
    this.writes.add(entity, field, value, key);
  }

  /** For a host. A set or table takes a list of [key, value]. The ack has `entity_id`. */
  spawn(kind: string, fields: Record<string, Datum | [Datum, Datum][]> = {}): Promise<Ack> {
    return this.command(`spawn ${kind} ${JSON.stringify(fields)}`);
  }

  remove(entity: number): Promise<Ack> {
    return this.command(`remove @${entity}`);
  }

  /** For a host that owns the space: whether a viewer with `sight: host` sees the target from now on. */
  setSight(viewer: number, target: number, sees: boolean): void {
    this.set(viewer, "in_sight", sees, target);
  }

  /** Likewise, what a way costs. A negative cost says that there is none, and 0 brings the straight line back. */
  setWayCost(walker: number, target: number, cost: number): void {
    this.set(walker, "way_cost", cost, target);
  }

  /** For a host: ends a step that `takes: host`, or a walk. */
  finishStep(id: number): Promise<Ack> {
    return this.command(`done ${id}`);
  }

  /** The same, with a reason that `stuck` and `why` show. */
  failStep(id: number, reason = ""): Promise<Ack> {
    return this.command(`fail ${id} ${reason}`.trimEnd());
  }

  /** For a host: the session as bytes, with the writes and commands that were given before. */
  save(): Promise<Uint8Array> {
    this.sealWrites();
    if (this.role === "host") for (const waiting of this.unsent) waiting.isBeforeSave = true;
    this.sendCommands();
    return this.ask("save");
  }

  /**
   * For a host: replaces the session with a saved one, also under patched files. What is given before `loaded`
   * comes is meant for the old session: writes are dropped, and commands refused, but for controls such as `resume`.
   */
  load(save: Uint8Array, { acceptLosses = false } = {}): Promise<Ack> {
    if (this.role !== "host") return Promise.reject(new Error("only a host can load a save"));
    return this.order({ load: save, accept_losses: acceptLosses }, true);
  }

  /** Answers a `choices` event. If the offer has changed meanwhile, it is refused, and never taken for another. */
  choose(dialogue: string | undefined, name: string): Promise<Ack> {
    return this.command(`choose ${JSON.stringify({ name, dialogue })}`);
  }

  /** Ends the line that is being said to this player. */
  next(): Promise<Ack> {
    return this.command("next");
  }

  ask<Answer>(what: string, details: object = {}): Promise<Answer> {
    return new Promise((resolve, reject) => {
      if (this.connection !== "connected") throw new Error("not connected");
      this.questions.set(++this.lastQuestion, { resolve: resolve as (value: unknown) => void, reject });
      this.send({ ...details, type: "ask", id: this.lastQuestion, what });
    });
  }

  audioUrl(hash: string): string {
    return fileUrl(this.link, "audio", hash);
  }

  close(reason = "closed"): void {
    this.sealWrites();
    this.sendCommands();
    this.hangUp("closed", reason);
    this.dropCommands(reason);
  }

  private dropCommands(reason: string): void {
    for (const { reject } of [...this.unacknowledged.values(), ...this.unsent.splice(0)])
      reject(new Error(reason));
    this.unacknowledged.clear();
    this.unsentUrgent = 0;
  }

  private connect(): void {
    const socket = new WebSocket(`${this.link.origin.replace(/^http/, "ws")}${this.link.path}/ws`);
    const reader = new FrameReader(this.options.maxFrameBytes);
    const { name, language } = this.options;
    // Without a tick, a host is told again of all that waits for it.
    const tick = this.mirror.generation && this.role !== "host" ? this.mirror.tick : undefined;
    this.socket = socket;
    socket.binaryType = "arraybuffer";
    socket.onopen = () =>
      this.send({
        type: "hello",
        version: 1,
        role: this.role,
        key: this.link.key,
        token: this.token,
        name,
        language,
        tick,
        loads: this.knownLoads,
      });
    socket.onclose = () => this.retry("the connection was lost");
    socket.onmessage = ({ data }) => {
      this.expectTraffic();
      // The server's ping may be stuck behind a long snapshot in a proxy's buffers.
      if (performance.now() - this.spokeAt > HEARTBEAT_MS) this.send({ type: "ping" });
      const values = reader.read(new Uint8Array(data));
      while (socket.onmessage) {
        const next = this.orClose(() => values.next());
        if (!next || next.done) return;
        if (Array.isArray(next.value)) this.takeDelta(next.value as Delta);
        else if (next.value) this.take(next.value as Message);
      }
    };
    this.expectTraffic();
  }

  /** After a frame or a patch that cannot be read, nothing more can be trusted, so the mirror is emptied too. */
  private orClose<T>(read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      this.mirror.reset(0);
      this.close(`the server sent something that cannot be read: ${(error as Error).message}`);
    }
  }

  private applyPatches(patches: Patch[]): boolean | undefined {
    return this.orClose(() => {
      for (const patch of patches) this.mirror.apply(patch);
      return true;
    });
  }

  private expectTraffic(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.retry("the server has gone silent"), SILENCE_MS);
  }

  private setConnection(connection: Connection, reason = ""): void {
    this.connection = connection;
    for (const listener of this.listeners.connection) listener(connection, reason);
  }

  private hangUp(connection: Connection, reason: string): void {
    clearTimeout(this.timer);
    if (this.socket) this.socket.onopen = this.socket.onclose = this.socket.onmessage = null;
    this.socket?.close();
    this.window = 0;
    for (const { reject } of this.questions.values()) reject(new Error(reason));
    this.questions.clear();
    this.setConnection(connection, reason);
  }

  private retry(reason: string): void {
    this.hangUp("reconnecting", reason);
    if (this.connection === "closed") return;
    this.timer = setTimeout(() => this.connect(), this.retryMs * (1 + Math.random()));
    this.retryMs = Math.min(this.retryMs * 2, LONGEST_RETRY_MS);
  }

  private send(message: object): void {
    this.spokeAt = performance.now();
    this.socket?.send(frame(message));
  }

  private order(command: object, isUrgent = false): Promise<Ack> {
    return new Promise((resolve, reject) => {
      if (this.connection === "closed") throw new Error("the connection is closed");
      this.sealWrites();
      this.unsent.push({ command, isUrgent, resolve, reject });
      if (isUrgent) this.unsentUrgent++;
      this.sendCommands();
    });
  }

  /** Makes a command of the writes so far, as must be done before any other, to keep their order. */
  private sealWrites(): void {
    if (this.writes.isEmpty) return;
    this.openWrites++;
    const settle = () => void this.openWrites--;
    const resolve = ({ error: text, tick }: Ack) => {
      settle();
      if (!text || text === REFUSED_BY_LOAD) return;
      for (const listener of this.listeners.tick) listener([{ tick, event: "warning", text }]);
    };
    this.unsent.push({ command: { write: this.writes.take() }, isUrgent: false, resolve, reject: settle });
  }

  /** A paused session acknowledges nothing, so `resume` must be able to pass those that wait for the window. */
  private takeSendable(): Pending | undefined {
    if (this.unacknowledged.size < this.window || this.unsent[0]?.isBeforeSave) return this.unsent.shift();
    const place = this.unsentUrgent ? this.unsent.findIndex(({ isUrgent }) => isUrgent) : -1;
    return place < 0 ? undefined : this.unsent.splice(place, 1)[0];
  }

  /** All that was given until now was meant for the session before. The server refuses what has been sent. */
  private noteLoad(): void {
    this.sealWrites();
    const refusal = { id: 0, tick: this.mirror.tick, command: "", ok: false, error: REFUSED_BY_LOAD };
    for (const { isUrgent, resolve } of this.unsent) if (!isUrgent) resolve(refusal);
    this.unsent = this.unsent.filter(({ isUrgent }) => isUrgent);
    this.knownLoads = this.status.loads;
    for (const listener of this.listeners.loaded) listener();
  }

  private sendCommands(): void {
    if (!this.window) return;
    if (this.openWrites < MAX_WRITE_COMMANDS) this.sealWrites();
    for (let waiting; (waiting = this.takeSendable());) {
      // Controls and loads hold for any session.
      if (waiting.isUrgent) this.unsentUrgent--;
      else waiting.command = { ...waiting.command, loads: this.knownLoads };
      if (waiting.isBeforeSave) waiting.command = { ...waiting.command, before_save: true };
      this.unacknowledged.set(++this.lastCommand, waiting);
      this.send({ ...waiting.command, type: "command", id: this.lastCommand });
    }
  }

  private takeDelta([tick, events, ...patches]: Delta): void {
    if (!this.applyPatches(patches)) return;
    this.mirror.tick = tick;
    for (const listener of this.listeners.tick) listener(events);
  }

  private take(message: Message): void {
    switch (message.type) {
      case "welcome":
        if (this.session && this.session !== message.session)
          this.dropCommands("This is a new session, so that was not carried out.");
        this.session = message.session;
        this.knownLoads ??= message.loads;
        this.role = message.role;
        this.window = message.window;
        this.lastCommand = Math.max(this.lastCommand, message.last_command ?? 0);
        this.retryMs = FIRST_RETRY_MS;
        for (const [id, { command }] of this.unacknowledged) this.send({ ...command, type: "command", id });
        this.sendCommands();
        return this.setConnection("connected");
      case "status":
        this.status = message;
        this.mirror.tick = message.tick;
        return this.listeners.status.forEach((listener) => listener(message));
      case "schema":
        this.mirror.reset(0);
        this.mirror.schema = message.schema;
        return;
      case "snapshot":
        this.mirror.reset(message.you ?? 0);
        if (!this.applyPatches(message.patches)) return;
        this.mirror.tick = message.tick;
        if (this.knownLoads !== this.status.loads) this.noteLoad();
        return this.listeners.snapshot.forEach((listener) => listener());
      case "ack":
        this.unacknowledged.get(message.id)?.resolve(message);
        this.unacknowledged.delete(message.id);
        return this.sendCommands();
      case "answer":
        if (message.error) this.questions.get(message.id)?.reject(new Error(message.error));
        else this.questions.get(message.id)?.resolve(message.value);
        this.questions.delete(message.id);
        return;
      case "ping":
        return this.send({ type: "pong", id: message.id });
      case "error":
        return message.retry ? this.retry(message.message) : this.close(message.message);
    }
  }
}
