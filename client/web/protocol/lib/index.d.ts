export { Client, type ClientOptions, type Command, type Connection, type Listeners } from "./client.js";
export type { Datum } from "./writes.js";
export { fileUrl, imageUrl, type Link, parseLink } from "./link.js";
export { type Run, runs } from "./markup.js";
export type * from "./messages.js";
export { type Cell, type Entity, type FieldValue, Mirror, type Point, type Position } from "./mirror.js";
export { type Walk, walkOf } from "./walks.js";
