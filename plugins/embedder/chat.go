package main

import (
	"context"
	"strings"

	"cogdiag/sdk"
)

// A refinement is a few sentences. But thinking counts against the limit of a model that reasons, and any server
// may have such a model, so one that runs out is given room and asked again.
const replyTokens, reasonedReplyTokens, roomFactor = 160, 4096, 4

type chatMessage struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

type choice struct {
	Message      chatMessage `json:"message"`
	FinishReason string      `json:"finish_reason"`
}

// Complete refuses a reply that was filtered, cut short or is empty as invalid, since asking again would not help.
func (r *remote) Complete(ctx context.Context, system, user string) (string, error) {
	if r.model == "" {
		const remedy = "name the chat model, since its answers are cached under that name"
		return "", sdk.Invalid("model", "it is missing; %s", remedy)
	}
	ctx, cancel := r.withBudget(ctx)
	defer cancel()
	messages := []chatMessage{{"system", system}, {"user", user}}
	hadRoom := r.needsRoom.Load()
	reply, err := r.chat(ctx, messages, hadRoom)
	if err == nil && reply.FinishReason == "length" && !hadRoom {
		r.needsRoom.Store(true)
		reply, err = r.chat(ctx, messages, true)
	}
	answer := withoutThinking(reply.Message.Content)
	switch {
	case err != nil:
		return "", err
	case reply.FinishReason == "length":
		return "", sdk.Invalid("", "%s ran out of tokens before it had answered; use a model that thinks less", r)
	case reply.FinishReason == "content_filter":
		return "", sdk.Invalid("", "%s filtered its answer; check its content filter", r)
	case answer == "":
		return "", sdk.Invalid("", "%s gave an empty answer; check the server and the model", r)
	default:
		return answer, nil
	}
}

// chat makes one request.
func (r *remote) chat(ctx context.Context, messages []chatMessage, withRoom bool) (choice, error) {
	request := map[string]any{"model": r.model, "messages": messages}
	switch {
	case r.reasons && withRoom:
		request["max_completion_tokens"] = roomFactor * reasonedReplyTokens
	case r.reasons:
		request["max_completion_tokens"] = reasonedReplyTokens
	case withRoom:
		request["max_tokens"], request["temperature"] = reasonedReplyTokens, 0
	default:
		request["max_tokens"], request["temperature"] = replyTokens, 0
	}
	var reply struct {
		Choices []choice `json:"choices"`
	}
	if err := r.post(ctx, chatRoute, request, &reply); err != nil || len(reply.Choices) == 0 {
		return choice{}, err
	}
	return reply.Choices[0], nil
}

// withoutThinking drops the reasoning that some local servers leave at the head of an answer.
func withoutThinking(content string) string {
	if _, answer, found := strings.Cut(content, "</think>"); found {
		content = answer
	}
	return strings.TrimSpace(content)
}
