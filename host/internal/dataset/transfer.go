package dataset

import "encoding/gob"

// parts lists all that a dataset holds. The columns go one at a time, since gob keeps a copy of what it is sending.
func (d *Dataset) parts(described *Dataset) []any {
	r, more := &d.Responses, &d.details
	return []any{
		described,
		&r.Student, &r.Exercise, &r.Score, &r.Time, &r.Order,
		&more.maxScore, &more.dateOnly, &more.order, &more.arrival,
		&more.choice, &more.event, &more.sitting, &more.sittings,
	}
}

// Send writes the dataset for another process of the same executable to [Receive]. It is not a format to store.
func (d *Dataset) Send(out *gob.Encoder) error {
	described := *d
	described.Responses = Responses{}
	for _, part := range d.parts(&described) {
		if err := out.Encode(part); err != nil {
			return err
		}
	}
	return nil
}

// Receive reads what [Dataset.Send] wrote.
func Receive(in *gob.Decoder) (*Dataset, error) {
	d := &Dataset{}
	for _, part := range d.parts(d) {
		if err := in.Decode(part); err != nil {
			return nil, err
		}
	}
	return d, nil
}
