package conformance

import (
	"errors"
	"fmt"
	"strings"

	"cogdiag/sdk"
	"cogdiag/sdk/client"
)

func checkDescription(model client.Model) error {
	if strings.TrimSpace(model.Summary) == "" {
		return errors.New("it has no summary; give it one sentence for the list of models")
	}
	if model.StateVersion < 1 {
		return errors.New("it has no state version; start at 1, and raise it whenever the stored layout changes")
	}
	if err := checkCapabilities(model); err != nil {
		return err
	}
	return checkOptions(model.Options)
}

func checkCapabilities(model client.Model) error {
	can := model.Capabilities
	switch {
	case model.Interface != client.Text && !can.NewStudents && !can.HoldsStudents:
		return errors.New("it could diagnose nobody; " +
			"declare that it takes new students, or that it holds those it was trained on")
	case can.NewConcepts && !can.NewExercises:
		return errors.New("a new concept always comes with a new exercise; declare new exercises too, or neither")
	case can.KeepsNewcomers && (model.Interface != client.Estimator || !can.NewExercises):
		return errors.New("only an estimator that takes new exercises can keep them; " +
			"do not declare that it keeps newcomers")
	case can.ReadsOrder && model.Interface != client.Estimator:
		return errors.New("only an estimator is given histories; do not declare that it reads order")
	case can.EveryStep && (!can.ReadsOrder || !can.NewStudents):
		return errors.New("every step is asked of new students' histories; " +
			"declare that it reads order and takes new students")
	}
	return nil
}

func checkOptions(options []sdk.Option) error {
	declared := map[string]bool{}
	for _, option := range options {
		switch {
		case option.Name == "" || strings.ContainsAny(option.Name, "= \t\n"):
			return fmt.Errorf("option %q cannot be typed after --set; give it a name without spaces or =", option.Name)
		case declared[option.Name]:
			return fmt.Errorf("option %s is declared twice; remove one", option.Name)
		case option.Help == "":
			return fmt.Errorf("option %s has no help; say in a phrase what it does", option.Name)
		}
		declared[option.Name] = true
		if _, err := sdk.ResolveOptions([]sdk.Option{option}, sdk.Options{option.Name: option.Default}); err != nil {
			return fmt.Errorf("the default of %w; change the default, or the option's bounds or choices", err)
		}
	}
	return nil
}
