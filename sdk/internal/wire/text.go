package wire

import (
	"cmp"
	"math"

	"cogdiag/sdk"
	"cogdiag/sdk/internal/pb"
	"cogdiag/sdk/tensor"
)

// lengthTolerance admits embeddings that were normalised in half precision.
const lengthTolerance = 0.01

// EncodeProviderInfo is the inverse of [DecodeProviderInfo].
func EncodeProviderInfo(info sdk.ProviderInfo) *pb.ProviderInfo {
	return &pb.ProviderInfo{
		Identity: info.Identity, Width: uint32(info.Width),
		MaxTexts: uint32(info.MaxTexts), MaxRunes: uint32(info.MaxRunes), Cheap: info.Cheap,
	}
}

// DecodeProviderInfo is the inverse of [EncodeProviderInfo].
func DecodeProviderInfo(m *pb.ProviderInfo) sdk.ProviderInfo {
	return sdk.ProviderInfo{
		Identity: m.GetIdentity(), Width: int(m.GetWidth()),
		MaxTexts: int(m.GetMaxTexts()), MaxRunes: int(m.GetMaxRunes()), Cheap: m.GetCheap(),
	}
}

// DecodeEmbeddings checks that each text has a row of length 1 or 0. A width of 0 accepts any.
func DecodeEmbeddings(m *pb.Matrix, texts, width int) (tensor.Matrix, error) {
	d := new(decoder)
	embeddings := d.shaped("the matrix of embeddings", m, texts, cmp.Or(width, int(m.GetCols())), finite)
	for row := 0; d.err == nil && row < texts; row++ {
		squares := tensor.Dot(embeddings.Row(row), embeddings.Row(row))
		if length := math.Sqrt(float64(squares)); length != 0 && math.Abs(length-1) > lengthTolerance {
			d.failf("embedding %d has length %.3g, not 1", row, length)
		}
	}
	return embeddings, d.err
}
