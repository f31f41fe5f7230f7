// Package activity gathers what is known of a run after it has begun, for the
// command line and the app: its record, its receipt, what was asked and answered,
// and what it wrote. Parts that were never kept, or have expired, are left empty.
package activity

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"confer/server/answer"
	"confer/server/opinion"
	"confer/server/runs"
	"confer/server/workspace"
)

// Details are all that is known of one run.
type Details struct {
	runs.Record
	runs.Receipt
	// Writes is empty unless the run was allowed to write.
	Writes workspace.Journal
	// Question and Text are what was asked and answered.
	Question, Text string
	// Caveats go with the Text of an analysis. An answer file has its own.
	Caveats answer.Caveats
}

// Get returns the details of the run that an id or an answer file's path names.
func Get(reference string) (Details, error) {
	record, err := runs.Get(answer.ID(reference))
	if err != nil {
		return Details{}, err
	}
	exchange := exchangeOf(record)
	details := Details{Record: record, Question: exchange.Question, Text: exchange.Answer, Caveats: exchange.Caveats}
	var receiptErr, journalErr error
	details.Receipt, receiptErr = record.ReadReceipt()
	details.Writes, journalErr = workspace.ReadJournal(answer.Originals(record.ID))
	return details, errors.Join(receiptErr, journalErr)
}

// exchangeOf prefers an answer file to its thread, since only the file has the
// notes on citations and writes.
func exchangeOf(record runs.Record) answer.Exchange {
	exchange, _ := answer.RecallExchange(record.ID) // none may be kept
	if thread, err := opinion.Recall(record.ID); err == nil {
		last := thread.Turns[len(thread.Turns)-1]
		exchange.Question = last.Prompt
		exchange.Answer = last.Answer
	}
	if file, err := answer.Read(record.Answer); err == nil {
		exchange.Answer = answer.WithoutHeader(file)
	}
	return exchange
}

// Undo puts back the files that a run changed. It leaves each file that has
// changed since as it is, and says so in that file's result.
func Undo(ctx context.Context, reference string) ([]workspace.Restored, error) {
	id := answer.ID(reference)
	// The originals can outlast the record, so a missing record is no error yet.
	record, recordErr := runs.Get(id)
	if record.State == runs.Running {
		return nil, fmt.Errorf("%s is still running. To stop it first: confer-mcp runs cancel %s", id, id)
	}
	if _, isID := runs.StartOf(id); !isID {
		return nil, fmt.Errorf("%w: %.100q", runs.ErrUnknown, id)
	}
	restored, err := workspace.Undo(ctx, answer.Originals(id))
	if err == nil && len(restored) == 0 {
		return nil, cmp.Or(recordErr, fmt.Errorf("%s changed no file, or its originals are more than seven days old", id))
	}
	return restored, err
}

// Clear forgets every run that has ended. The originals of edited files stay for
// their seven days, as do answer files that a caller had written elsewhere.
func Clear() error { return errors.Join(answer.Clear(), runs.Clear()) }
