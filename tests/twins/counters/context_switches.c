// The sleeps are gone.
// RUN: %cc %s -o %t
// MEASURE: %t
// EXPECT: context-switches >= 18
int main(void)
{
	return 0;
}
