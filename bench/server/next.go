package main

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/stat"
)

// newStudent is a student whom training has not seen. A test may ask what is in their pool, and is judged on the rest.
type newStudent struct{ pool, held []response }

// next trains on four fifths of the students and replays the others who have enough answers.
func next(s *server, dir string) {
	const fewestAnswers, chosenCount, randomCount, draws = 60, 14, 20, 5
	random, byStudent := rand.New(rand.NewPCG(1, 1)), readResponses(dir)
	s.upload(dir, "[ce]*.csv")
	var unseen [][]response
	trained := map[string]bool{}
	for _, student := range slices.Sorted(maps.Keys(byStudent)) {
		if random.IntN(5) == 0 {
			unseen = append(unseen, byStudent[student])
			continue
		}
		s.store(batchOf(byStudent[student]))
		for _, response := range byStudent[student] {
			trained[response.Exercise] = true
		}
	}
	var newStudents []newStudent
	for _, own := range unseen {
		own = slices.DeleteFunc(own, func(r response) bool { return !trained[r.Exercise] })
		if len(own) >= fewestAnswers {
			random.Shuffle(len(own), func(i, j int) { own[i], own[j] = own[j], own[i] })
			newStudents = append(newStudents, newStudent{own[len(own)/5:], own[:len(own)/5]})
		}
	}
	s.train("{}")

	fmt.Printf("%d new students\n", len(newStudents))
	var drawn figures
	for range draws {
		f := s.judge(newStudents, func(p newStudent) (asked []response) {
			for _, i := range random.Perm(len(p.pool))[:randomCount] {
				asked = append(asked, p.pool[i])
			}
			return asked
		})
		fmt.Printf("%d random: %v\n", randomCount, f)
		drawn = figures{drawn.auc + f.auc/draws, drawn.logLoss + f.logLoss/draws}
	}
	fmt.Printf("%d random, mean of %d draws: %v\n", randomCount, draws, drawn)
	chosen := s.judge(newStudents, func(p newStudent) []response { return s.adapt(p, chosenCount) })
	fmt.Printf("%d chosen for information: %v\n", chosenCount, chosen)
}

// adapt gives a stored student an adaptive test, and returns their answers.
func (s *server) adapt(p newStudent, count int) (asked []response) {
	student, query := p.pool[0].Student, url.Values{"goal": {"information"}, "count": {"1"}}
	for _, response := range p.pool {
		query.Add("exercise", response.Exercise)
	}
	s.call(http.MethodPatch, dataset, object{"students": []object{{"id": student}}}.encode(), nil)
	for range count {
		var advice struct{ Exercises []struct{ ID string } }
		s.get(dataset+"/students/"+url.PathEscape(student)+"/next?"+query.Encode(), &advice)
		advised := slices.IndexFunc(p.pool, func(r response) bool { return r.Exercise == advice.Exercises[0].ID })
		asked = append(asked, p.pool[advised])
		s.store(batchOf(asked[len(asked)-1:]))
	}
	return asked
}

type figures struct{ auc, logLoss float64 }

func (f figures) String() string { return fmt.Sprintf("AUC %.2f, log loss %.4f", 100*f.auc, f.logLoss) }

// judge predicts each newStudent's held-out answers from those that ask returns, through the route that stores nothing.
func (s *server) judge(newStudents []newStudent, ask func(newStudent) []response) (f figures) {
	type outcome struct{ probability, score float64 }
	var outcomes []outcome
	for _, p := range newStudents {
		var answers, pairs []object
		for _, r := range ask(p) {
			answers = append(answers, object{"exercise": r.Exercise, "score": r.Score})
		}
		for _, r := range p.held {
			pairs = append(pairs, object{"student": "s", "exercise": r.Exercise})
		}
		var answer struct {
			Predictions []struct{ Probability float64 }
		}
		request := object{"students": []object{{"id": "s", "responses": answers}}, "pairs": pairs}
		s.call(http.MethodPost, "/v1/models/bench/predict", request.encode(), &answer)
		for i, prediction := range answer.Predictions {
			outcomes = append(outcomes, outcome{prediction.Probability, p.held[i].Score})
		}
	}
	slices.SortFunc(outcomes, func(a, b outcome) int { return cmp.Compare(a.probability, b.probability) })
	probabilities, right := make([]float64, len(outcomes)), make([]bool, len(outcomes))
	for i, o := range outcomes {
		probabilities[i], right[i] = o.probability, o.score >= 0.5
		f.logLoss -= (o.score*math.Log(o.probability) + (1-o.score)*math.Log(1-o.probability)) / float64(len(outcomes))
	}
	hits, falseAlarms, _ := stat.ROC(nil, probabilities, right, nil)
	f.auc = integrate.Trapezoidal(falseAlarms, hits)
	return f
}

// readResponses returns each student's first attempts, from a file that starts with student, exercise and score.
func readResponses(dir string) map[string][]response {
	byStudent, seen := map[string][]response{}, map[[2]string]bool{}
	for _, row := range readCSV(filepath.Join(dir, "responses.csv"))[1:] {
		if pair := [2]string(row); !seen[pair] {
			seen[pair] = true
			score := must(strconv.ParseFloat(row[2], 64))
			byStudent[row[0]] = append(byStudent[row[0]], response{row[0], row[1], score})
		}
	}
	return byStudent
}
