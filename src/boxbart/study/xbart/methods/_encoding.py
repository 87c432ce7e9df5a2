"""Categories and missing values, for the methods that take only numbers."""

from typing import Any


def indicators(numbers: Any) -> Any:
    """One column for each category. `numbers` transforms the other predictors."""
    from sklearn.compose import ColumnTransformer, make_column_selector
    from sklearn.preprocessing import OneHotEncoder

    def categories(x: Any) -> list[str]:
        return make_column_selector(dtype_include="category")(x) if hasattr(x, "columns") else []

    encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    return ColumnTransformer([("categories", encoder, categories)], remainder=numbers)


class Encoded:
    """A model that sees indicators for categories and, unless it takes gaps, a mean and a mark for each."""

    def __init__(self, model: Any, takes_gaps: bool = False) -> None:
        from sklearn.impute import SimpleImputer

        filled = SimpleImputer(add_indicator=True, keep_empty_features=True)
        self.model, self.encoder = model, indicators("passthrough" if takes_gaps else filled)

    def fit(self, x: Any, y: Any) -> "Encoded":
        self.model.fit(self.encoder.fit_transform(x), y)
        return self

    def predict(self, x: Any) -> Any:
        return self.model.predict(self.encoder.transform(x))
