package frame

import (
	"context"
	"time"
)

// Watch shows a result again whenever it changes, until the context ends. A
// terminal is redrawn; anything else gets each new state after the last.
func (s *Screen) Watch(ctx context.Context, every time.Duration, look func() (Result, error)) error {
	const clearScreen = "\x1b[H\x1b[2J"
	for last := ""; ; {
		result, err := look()
		if ctx.Err() != nil {
			return nil
		}
		if err != nil {
			return err
		}
		if now := s.Draft(result.Render); now != last {
			if s.Terminal {
				s.Raw(clearScreen)
			} else if last != "" {
				s.Raw("\n")
			}
			s.Raw(now)
			if last, err = now, s.Flush(); err != nil {
				return err
			}
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(every):
		}
	}
}
