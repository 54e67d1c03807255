package durable

import (
	"crypto/sha256"

	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// Lineage is what a writer announces of the writers that had its history before.
// Only a writer that has the store can make their proofs, so no other can pose as their successor.
type Lineage struct {
	// Seal is the hash of the writer's own proof. Its successors announce that proof. It is zero with no store.
	Seal Seal
	// Predecessors are the latest of those writers, newest first.
	Predecessors []Predecessor
}

// Predecessor is an earlier writer, with the number at which the next took over.
type Predecessor struct {
	wire.SampleIdentity
	Proof Proof
}

// Proof is a secret of one writer, which is told once that writer has a successor.
type Proof [16]byte

// Seal is the hash of a Proof.
type Seal [16]byte

// Seal returns the hash of p.
func (p Proof) Seal() Seal {
	sum := sha256.Sum256(p[:])
	return Seal(sum[:])
}
