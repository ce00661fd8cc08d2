package codex

import (
	"cmp"
	"fmt"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/store"
)

// A review is run by a sub-agent, whose prompt and commands are in its parent's log too.

var reviewMarks = linesOfType("entered_review_mode", "exited_review_mode")

func followsReviewStart(c store.Context) bool {
	return newest(reviewMarks, c).Get("type").Text() == "entered_review_mode"
}

// isStockReview reports whether the person picked what to review, and typed no instructions.
func isStockReview(entered jsonv.Value) bool {
	target := entered.Get("target", "type").Text()
	return target != "" && target != "custom"
}

func decodeReviewStart(r *store.Record, entered jsonv.Value) {
	e := event.Event{Kind: event.Notice, Topic: event.Remark, Title: "Review started"}
	if entered.Get("target", "type").Text() != "custom" { // else the instructions follow, as a prompt
		e.Detail = entered.Get("user_facing_hint").Text()
	}
	r.Add(e)
}

// decodeReviewEnd is for older releases. Newer ones give the end an id, and the findings as an answer.
func decodeReviewEnd(r *store.Record, exited jsonv.Value) {
	findings := reviewText(exited.Get("review_output"))
	if findings != "" && cmp.Or(exited.Get("id"), exited.Get("item_id")) == "" {
		r.Add(event.Event{Kind: event.Answer, Text: findings})
	}
}

// readableReview returns a reviewer's answer, which is JSON, as prose.
func readableReview(answer jsonv.Text) jsonv.Text {
	review, _ := jsonv.Object(answer.Plain())
	if !review.Get("findings").IsArray() {
		return answer
	}
	return cmp.Or(reviewText(review), answer)
}

func reviewText(review jsonv.Value) jsonv.Text {
	text := review.Get("overall_explanation").Text()
	if verdict := review.Get("overall_correctness").Text(); verdict != "" {
		text = jsonv.Join(text, `\nVerdict: `+verdict)
	}
	for finding := range review.Get("findings").Items() {
		heading := `\n**` + finding.Get("title").Text() + "**" + placeOf(finding.Get("code_location"))
		text = jsonv.Join(text, heading, finding.Get("body").Text())
	}
	return text
}

func placeOf(location jsonv.Value) jsonv.Text {
	path, lines := location.Get("absolute_file_path").Text(), location.Get("line_range")
	if path == "" {
		return ""
	}
	return jsonv.Text(fmt.Sprintf(" at `%s:%d-%d`", path, lines.Get("start").Int(), lines.Get("end").Int()))
}
