"""The words of the findings about apps, and the advice for each packaging tool."""
