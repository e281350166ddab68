// Package wire converts between the plain types of package sdk and their protobuf messages.
//
// Each message has an Encode function and a Decode function, side by side. Encoding copies no array whose values are
// adjacent, and decoding copies none at all, so a value and its message share memory.
//
// Decoding is also checking. A request's indexes and shapes are checked against its bank, and a reply's shapes and
// values against its request, so that neither side indexes out of range or trains on a NaN from the other.
package wire
