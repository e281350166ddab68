package main

import (
	"hash/fnv"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

func embed(tb testing.TB, texts ...string) tensor.Matrix {
	tb.Helper()
	provider, err := embedder{}.Open(tb.Context(), &sdk.Profile{})
	if err != nil {
		tb.Fatal(err)
	}
	vectors, err := provider.Embed(tb.Context(), texts)
	if err != nil {
		tb.Fatal(err)
	}
	return vectors
}

func dot(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64(a[i]) * float64(b[i])
	}
	return sum
}

func TestLikeTextsAreCloseInAnyScript(t *testing.T) {
	for _, texts := range [][]string{
		{"Add the fractions", "adding two fractions", "Volume of a cylinder"},
		{"分数的加法", "分数加法练习", "圆柱体积"},
		{"сложение дробей", "сложите дроби", "площадь круга"},
	} {
		v := embed(t, texts...)
		length := dot(v.Row(0), v.Row(0))
		like, unlike := dot(v.Row(0), v.Row(1)), dot(v.Row(0), v.Row(2))
		if math.Abs(length-1) > 1e-5 || like < unlike+0.2 {
			t.Errorf("%q: length %v, like %v, unlike %v", texts, length, like, unlike)
		}
	}
}

func TestFormOfTypingChangesNothing(t *testing.T) {
	long := strings.Repeat("é", builtinMaxRunes)
	v := embed(t, "café 12 x2", " CAFE\u0301\n１２\u00a0x² ", long, long+" unread", " \t")
	if !slices.Equal(v.Row(0), v.Row(1)) || !slices.Equal(v.Row(2), v.Row(3)) {
		t.Error("the same text gave two vectors")
	}
	if dot(v.Row(4), v.Row(4)) != 0 {
		t.Error("a blank text is not zero")
	}
}

// Trained models depend on where n-grams land. If this fails, builtinIdentity must change too.
func TestVectorsMatchTheIdentity(t *testing.T) {
	digest := fnv.New32a()
	for _, value := range embed(t, "What is 1/2 + 1/3? 分数").Data {
		_, _ = digest.Write(strconv.AppendFloat(nil, float64(value), 'f', 3, 32))
	}
	if got := digest.Sum32(); got != 3692356361 || builtinIdentity != "builtin/character-ngrams-1" {
		t.Errorf("%s gives %d", builtinIdentity, got)
	}
}

func TestUnknownProvider(t *testing.T) {
	_, err := embedder{}.Open(t.Context(), &sdk.Profile{Settings: sdk.Options{"provider": "other"}})
	if sdk.CodeOf(err) != sdk.CodeInvalid {
		t.Errorf("got %v", err)
	}
}
