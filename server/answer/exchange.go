package answer

const exchangeFile = "exchange.json"

// An Exchange is a run's question and, for an analysis that got one, its answer.
// It is kept for the user to look at, if keep_answers is on.
type Exchange struct {
	Question string `json:"question"`
	Answer   string `json:"answer,omitempty"`
	Caveats
}

// Caveats are what a reader must know of an answer, and cannot find out from its text.
type Caveats struct {
	// Note says what was left out of the question or of the answer.
	Note string `json:"note,omitempty"`
	// Unseen are the citations of lines that the model was never shown.
	Unseen []string `json:"unseen,omitempty"`
}

// KeepExchange stores an exchange with its run.
func KeepExchange(id string, exchange Exchange) error { return Keep(id, exchangeFile, exchange) }

// RecallExchange fails with fs.ErrNotExist when none is kept.
func RecallExchange(id string) (Exchange, error) {
	var exchange Exchange
	err := Recall(id, exchangeFile, &exchange)
	return exchange, err
}
