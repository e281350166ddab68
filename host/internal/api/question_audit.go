package api

import (
	"context"
	"io"
	"strings"

	"cogdiag/host/internal/analysis/audit"
	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/report"
)

type questionAuditInput struct {
	DatasetPath
	Compare []string `query:"compare,explode" doc:"Two groups to look for bias between: as A,B, or given twice if a name has a comma."`
}

func (in *questionAuditInput) groups() []string {
	if len(in.Compare) == 1 {
		return strings.Split(in.Compare[0], ",")
	}
	return in.Compare
}

func (s *server) addQuestionAudit() {
	r := s.section("Datasets").inBulk()
	add(r, auth.Read, "GET /v1/datasets/{dataset}/audit", "audit-questions",
		"Check the questions: keys, tags, bias and reliability",
		func(ctx context.Context, in *questionAuditInput, _ *none) (*audit.Review, error) {
			return s.service.AuditQuestions(ctx, identityOf(ctx), in.Dataset, in.groups())
		})
	add(r.giving(csvType), auth.Read, "GET /v1/datasets/{dataset}/audit.csv", "export-findings",
		"Download what the check of the questions finds",
		func(ctx context.Context, in *questionAuditInput, _ *none) (file, error) {
			review, err := s.service.AuditQuestions(ctx, identityOf(ctx), in.Dataset, in.groups())
			write := func(out io.Writer) error { return report.AuditCSV(out, review, voiceOf(ctx)) }
			return file{name: in.Dataset + "-findings.csv", write: write}, err
		})
}
