package main

import (
	"fmt"
	"testing"

	"cogdiag/sdk"
)

func TestAModelThatIsGivenAnothersTableOfParametersDiagnosesAsItDoes(t *testing.T) {
	for header, e := range map[string]estimator{"exercise,guess,slip": dina, "group,chance": gdina} {
		w := newWorld(e, 3, 12)
		// In a small class the maximum likelihood is far from the fit with priors.
		cohort, _ := w.draw(1, 40, 1)
		file := header
		for _, row := range rows(&w.fit(t, cohort).Report, "parameters") {
			file += fmt.Sprintf("\n%q", row.Label)
			for _, value := range row.Values {
				file += fmt.Sprint(",", value)
			}
		}
		first := must(w.load(t, cohort, nil).Score(t.Context(), w.everything(cohort)))
		second := must(w.load(t, cohort, sdk.Options{parametersOption: file}).Score(t.Context(), w.everything(cohort)))
		for i, mastery := range first.Mastery.Data {
			wantNear(t, header+": a mastery", float64(second.Mastery.Data[i]), float64(mastery), 0.005)
		}
	}
}
