package rings

import (
	"fmt"

	"github.com/bashy/bashy/rings/internal/record"
)

// Conflict is a field that two copies changed, each in its own way. It is
// stored by the merge that settled it, so that every copy hears of it.
type Conflict struct {
	ID     string `json:"id"`
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	Field  string `json:"field"`
	Kept   string `json:"kept"`
	KeptBy string `json:"kept_by"`
	Lost   string `json:"lost"`
	LostBy string `json:"lost_by"`
	Result string `json:"result"` // the merged record's digest
}

var conflicts = Kind[Conflict]{
	Name: "conflict", Folder: "conflicts", Key: "id", Naming: ByContent,
	Card: func(c *Conflict) Card { return Card{Labels: []string{c.Kind}} },
}

func (c *Conflict) String() string {
	if c.Field == record.BodyKey {
		return fmt.Sprintf("%s %s: %s and %s changed the same lines; %s's were kept, and the others are in history",
			c.Kind, c.Name, c.KeptBy, c.LostBy, c.KeptBy)
	}
	return fmt.Sprintf("%s %s: %s lost the %s to %s: kept %s, not %s", c.Kind, c.Name, c.LostBy, c.Field, c.KeptBy, c.Kept, c.Lost)
}

// Conflicts lists every conflict that the ring's merges have settled.
func Conflicts(v *View) ([]*Conflict, error) { return conflicts.All(v) }

// OpenConflicts lists the conflicts of the kind whose record no one has edited since.
func (k *Kind[T]) OpenConflicts(v *View) ([]*Conflict, error) {
	all, err := conflicts.Labelled(v, k.Name)
	var open []*Conflict
	for _, conflict := range all {
		stored, err := v.stored(k.layout().path(conflict.Name))
		if err == nil && stored.Fields.Text(record.DigestKey) == conflict.Result {
			open = append(open, conflict)
		}
	}
	return open, err
}

// RecordConflict stores a conflict that a kind's Settle has decided.
func (tx *Tx) RecordConflict(conflict Conflict) error {
	_, err := conflicts.Add(tx, &conflict)
	return err
}
