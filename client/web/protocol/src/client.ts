import { frame, FrameReader } from "./frames.js";
import { type Link, parseLink } from "./link.js";
import type { Ack, Delta, Message, Role, Status, WorldEvent } from "./messages.js";
import { Mirror } from "./mirror.js";

export interface ClientOptions {
  /** The default is `host` with the host's link and no name, `player` with a name, else `spectator`. */
  role?: Role;
  name?: string;
  /** A name belongs to the token that first joined with it, so keep this one. */
  token?: string;
  language?: string;
}

export type Connection = "connecting" | "connected" | "reconnecting" | "closed";

export interface Listeners {
  connection: (connection: Connection, reason: string) => void;
  status: (status: Status) => void;
  /** The mirror was replaced: on joining, and after a seek or a reload. */
  snapshot: () => void;
  /** The mirror has moved on by a tick. */
  tick: (events: WorldEvent[]) => void;
}

interface Promised<T> {
  resolve: (value: T) => void;
  reject: (error: Error) => void;
}

const MOST_COMMAND_BYTES = 2000;
const SILENCE_MS = 15000;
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
    tick: [],
  };
  private readonly unsent: ({ command: object } & Promised<Ack>)[] = [];
  private readonly unacknowledged = new Map<number, { command: object } & Promised<Ack>>();
  private readonly questions = new Map<number, Promised<unknown>>();
  private socket?: WebSocket;
  private timer?: ReturnType<typeof setTimeout>;
  private retryMs = FIRST_RETRY_MS;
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
  command(command: string | { action: string; with?: Record<string, string | number> }): Promise<Ack> {
    return new Promise((resolve, reject) => {
      if (this.connection === "closed") throw new Error("the connection is closed");
      // The server would refuse it too, and end the connection over one that is far too long.
      const text = typeof command === "string" ? command : JSON.stringify(command.with ?? {});
      if (new TextEncoder().encode(text).length > MOST_COMMAND_BYTES) {
        const error = `A command may have at most ${MOST_COMMAND_BYTES} bytes.`;
        return resolve({ id: 0, tick: this.mirror.tick, command: text, ok: false, error });
      }
      this.unsent.push({
        command: typeof command === "string" ? { text: command } : command,
        resolve,
        reject,
      });
      this.sendCommands();
    });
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
    return `${this.link.origin}/audio/${encodeURIComponent(hash)}?${new URLSearchParams({ key: this.link.key ?? "" })}`;
  }

  close(reason = "closed"): void {
    this.hangUp("closed", reason);
    this.dropCommands(reason);
  }

  private dropCommands(reason: string): void {
    for (const { reject } of [...this.unacknowledged.values(), ...this.unsent.splice(0)])
      reject(new Error(reason));
    this.unacknowledged.clear();
  }

  private connect(): void {
    const socket = new WebSocket(`${this.link.origin.replace(/^http/, "ws")}/ws`);
    const reader = new FrameReader();
    const { name, language } = this.options;
    const tick = this.mirror.generation ? this.mirror.tick : undefined;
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
      });
    socket.onclose = () => this.retry("the connection was lost");
    socket.onmessage = ({ data }) => {
      this.expectTraffic();
      for (const value of reader.read(new Uint8Array(data))) {
        if (Array.isArray(value)) this.takeDelta(value as Delta);
        else this.take(value as Message);
      }
    };
    this.expectTraffic();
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
    this.socket?.send(frame(message));
  }

  private sendCommands(): void {
    for (const waiting of this.unsent.splice(0, Math.max(this.window - this.unacknowledged.size, 0))) {
      this.unacknowledged.set(++this.lastCommand, waiting);
      this.send({ ...waiting.command, type: "command", id: this.lastCommand });
    }
  }

  private takeDelta([tick, events, ...patches]: Delta): void {
    for (const patch of patches) this.mirror.apply(patch);
    this.mirror.tick = tick;
    for (const listener of this.listeners.tick) listener(events);
  }

  private take(message: Message): void {
    switch (message.type) {
      case "welcome":
        if (this.session && this.session !== message.session)
          this.dropCommands("This is a new session, so that was not carried out.");
        this.session = message.session;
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
        for (const patch of message.patches) this.mirror.apply(patch);
        this.mirror.tick = message.tick;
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
