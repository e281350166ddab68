package service

import (
	"context"

	"cogdiag/host/internal/analysis"
	"cogdiag/host/internal/analysis/audit"
	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/memory"
)

// AuditQuestions checks a dataset's exercises against the answers of the students whom who sees. It needs no model.
func (s *Service) AuditQuestions(
	ctx context.Context, who auth.Identity, name string, compare []string,
) (*audit.Review, error) {
	data, err := s.whole(ctx, who, name)
	if err != nil {
		return nil, err
	}
	if err := memory.Reserve(ctx, audit.BytesNeeded(data)); err != nil {
		return nil, err
	}
	return analysis.Audit(ctx, s.rt.Text, data, analysis.AuditRequest{Compare: compare})
}
