package supervisor

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"cogdiag/host/internal/message"
	"cogdiag/sdk/client"
)

// resolve returns the one claim to a name.
func (s *Supervisor) resolve(ctx context.Context, name string) (claim, error) {
	begun := time.Now()
	plugins, err := s.discover(ctx, name, time.Time{})
	if err == nil && len(claimsTo(name, plugins)) == 0 {
		// A plugin that failed earlier may be the one, and may since have been given what it lacked.
		plugins, err = s.discover(ctx, name, begun)
	}
	if err != nil {
		return claim{}, err
	}
	switch found := claimsTo(name, plugins); len(found) {
	case 0:
		return claim{}, s.unknown(name, plugins)
	case 1:
		return found[0], nil
	default:
		return claim{}, message.Invalid("model", "plugins_compete",
			"both {first} and {second} serve {model:q}; remove one of them", found[0].Path, found[1].Path, name)
	}
}

func (s *Supervisor) unknown(name string, plugins []*plugin) error {
	var models, faults []string
	for _, claim := range claims(plugins) {
		if claim.Interface != client.Text {
			models = append(models, claim.Name)
		}
	}
	for _, p := range plugins {
		if p.record.Fault != "" {
			faults = append(faults, "; "+p.record.Fault)
		}
	}
	for _, dir := range s.dirs {
		if _, err := os.ReadDir(dir); err != nil {
			faults = append(faults, "; cannot read "+dir+": "+errors.Unwrap(err).Error())
		}
	}
	installed := cmp.Or(strings.Join(slices.Compact(models), ", "), "none")
	return message.Invalid("model", "plugin_missing",
		"no plugin serves {model:q} (installed models: {installed}); put its plugin in {folders}{faults}",
		name, installed, strings.Join(s.dirs, " or "), strings.Join(faults, ""))
}

// claim is a plugin's offer of a model.
type claim struct {
	Model
	plugin *plugin
}

// claims lists the models of the plugins described so far. Copies of one executable count once.
func claims(plugins []*plugin) []claim {
	var all []claim
	seen := map[[2]string]bool{}
	for _, p := range plugins {
		if !p.isDescribed() {
			continue
		}
		for _, model := range p.record.Models {
			if key := [2]string{p.record.SHA256, model.Name}; !seen[key] {
				seen[key] = true
				all = append(all, claim{Model{Model: model, Path: p.path, SHA256: p.record.SHA256}, p})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b claim) int { return cmp.Compare(a.Name, b.Name) })
	return all
}

func claimsTo(name string, plugins []*plugin) []claim {
	return slices.DeleteFunc(claims(plugins), func(c claim) bool { return c.Name != name })
}
