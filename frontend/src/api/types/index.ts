// The window's view of the Go services in app/api. A Go test there fails when the two drift apart;
// it needs the semicolons.
//
// Backend is window.go.api.Backend, and PushedEvents arrive through window.runtime.EventsOn.
// A failed call rejects with a sentence for the user, as an Error or a string. A call that was
// cancelled rejects with exactly "cancelled". Calls may finish in any order.

export type * from './backend';
export type * from './conflicts';
export type * from './device';
export type * from './files';
export type * from './history';
export type * from './pushed';
export type * from './sql';
export type * from './status';
export type * from './tables';
export type * from './values';
